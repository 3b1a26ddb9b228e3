package restate.datafile.iceberg;

import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import restate.datafile.FileSchema;
import restate.datafile.parquet.ParquetFiles;
import restate.model.RowShape;

/**
 * The schema and the partition spec for which an Iceberg table's files are written. Both are in
 * Iceberg's JSON, so that a task on another machine can get them.
 */
public record IcebergFileForm(String schema, String spec) {
  /** Iceberg's names for the properties that the Parquet writer follows. */
  private static final Map<String, String> WRITE_SETTINGS =
      Map.of(
          TableProperties.PARQUET_COMPRESSION, "parquet.compression",
          TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "parquet.block.size",
          TableProperties.PARQUET_PAGE_SIZE_BYTES, "parquet.page.size");

  public static IcebergFileForm of(Schema schema, PartitionSpec spec) {
    return new IcebergFileForm(SchemaParser.toJson(schema), PartitionSpecParser.toJson(spec));
  }

  /** Returns the format of files that have all of the schema's columns. */
  public ParquetFiles format(FileSchema columns, Map<String, String> tableProperties) {
    Map<String, String> settings = new HashMap<>();
    WRITE_SETTINGS.forEach((key, own) -> settings.put(own, tableProperties.getOrDefault(key, "")));
    return new ParquetFiles(
        columns, settings, ParquetSchemaUtil.convert(SchemaParser.fromJson(schema), "table"));
  }

  public TransformKeys keys(RowShape shape) {
    return new TransformKeys(
        shape, PartitionSpecParser.fromJson(SchemaParser.fromJson(schema), spec));
  }
}
