package restate.datafile.staging;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import restate.datafile.DataFormat;
import restate.datafile.FileSchema;
import restate.datafile.RowKeys;
import restate.datafile.iceberg.IcebergFileForm;
import restate.datafile.orc.OrcFiles;
import restate.datafile.parquet.ParquetFiles;
import restate.model.RowShape;
import restate.model.StorageFormat;

/**
 * Says how to write files that the table can use as they are.
 *
 * @param periodColumn see {@link FileSchema}
 * @param properties the table's properties, some of which say how its files are written
 * @param iceberg the schema and the partition spec, if the table is Iceberg's
 */
public record TableFileForm(
    int periodColumn, Map<String, String> properties, @Nullable IcebergFileForm iceberg) {
  public TableFileForm(int periodColumn, Map<String, String> properties) {
    this(periodColumn, properties, null);
  }

  /** Returns the format of a table of this shape, which must be stored as ORC or Parquet. */
  public DataFormat format(RowShape shape) {
    FileSchema schema = new FileSchema(shape.dataColumns(), periodColumn);
    if (iceberg != null) {
      return iceberg.format(schema, properties);
    }
    return shape.limits().format() == StorageFormat.PARQUET
        ? new ParquetFiles(schema, properties, !shape.limits().microseconds())
        : new OrcFiles(schema, properties);
  }

  RowKeys keys(RowShape shape) {
    return iceberg == null ? RowKeys.of(shape) : iceberg.keys(shape);
  }
}
