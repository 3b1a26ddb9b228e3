package restate.table.iceberg.core;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import restate.datafile.iceberg.IcebergNames;
import restate.error.Wording;
import restate.format.parquet.ParquetFooters;
import restate.model.PartitionKeys;
import restate.storage.FileEntry;
import restate.table.iceberg.catalog.CatalogErrors;

/** Describes new Parquet files for a table's manifests, from their footers as they are stored. */
public final class FileDescriber {
  private final MetricsConfig metrics;

  /** The table's choice of metrics is followed, but restate's own scans need these columns'. */
  public FileDescriber(Table table, String eventTime) {
    Map<String, String> properties = new HashMap<>(table.properties());
    for (String name : List.of(eventTime, PartitionKeys.PROCESS_TIME)) {
      Types.NestedField field = IcebergNames.find(table.schema(), name).orElse(null);
      if (field != null) {
        properties.put(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + field.name(), "full");
      }
    }
    this.metrics = MetricsConfig.from(properties, table.schema(), table.sortOrder());
  }

  /** Fails unless the file is whole. The table is to name it by this URI. */
  public DataFile describe(FileEntry file, String uri, PartitionSpec spec, StructLike partition) {
    ParquetMetadata footer;
    try {
      footer = ParquetFooters.read(file);
    } catch (IllegalArgumentException e) {
      throw CatalogErrors.failed("read the new file " + Wording.printable(uri), e);
    }
    return DataFiles.builder(spec)
        .withPath(uri)
        .withFormat(FileFormat.PARQUET)
        .withFileSizeInBytes(file.size())
        .withPartition(partition)
        .withMetrics(ParquetUtil.footerMetrics(footer, Stream.empty(), metrics))
        .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
        .build();
  }
}
