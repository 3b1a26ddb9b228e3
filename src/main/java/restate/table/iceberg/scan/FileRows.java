package restate.table.iceberg.scan;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.PartitionUtil;
import org.slf4j.LoggerFactory;
import restate.datafile.FileSchema;
import restate.datafile.Footer;
import restate.datafile.iceberg.IcebergNames;
import restate.datafile.parquet.ParquetFiles;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.format.parquet.ParquetFooters;
import restate.model.Column;
import restate.model.Row;
import restate.model.RowBatch;
import restate.model.RowSink;
import restate.storage.FileEntry;
import restate.table.iceberg.catalog.CatalogErrors;
import restate.table.iceberg.catalog.StorageFileIO;

/**
 * Reads the live rows of a table's data files. restate's own are read in columns, and Iceberg's
 * reader takes the others, with their delete files, renamed columns and defaults.
 */
public record FileRows(Table table) {
  private static final int ROWS_PER_BATCH = 1024;

  /** Passes on rows that have these columns, and the epoch for an event time. */
  public void read(FileScanTask task, List<Column> columns, RowSink sink) {
    String action = "read " + Wording.printable(task.file().location());
    if (task.file().format() == FileFormat.ORC) {
      throw new Failure(
          ErrorCode.ICEBERG_FAILED,
          "Cannot "
              + action
              + ": restate reads no ORC in an Iceberg table.\nRewrite it as Parquet with another engine.");
    }
    try {
      FileEntry file = entry(task.file());
      if (task.deletes().isEmpty()
          && OwnFiles.isOwn(task.file().location())
          && hasTodaysNames(file)) {
        new ParquetFiles(new FileSchema(columns, FileSchema.NO_PERIOD), Map.of(), false)
            .read(file, sink);
      } else {
        readRecords(task, columns, sink);
      }
    } catch (Failure e) {
      throw e.code() == ErrorCode.STORAGE_FAILED
          ? new Failure(ErrorCode.ICEBERG_FAILED, e.getMessage(), e)
          : e;
    } catch (Refusal e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      throw CatalogErrors.failed(action, e);
    }
  }

  /**
   * Returns each period's rows as the footer of a file that restate has merged gives them. It is
   * empty for any other file, and for a damaged one, of which {@link #read} will say so.
   */
  Map<String, Long> periodsInFooter(FileScanTask task) {
    if (!OwnFiles.isUntouched(task)) {
      return Map.of();
    }
    try {
      Footer footer =
          new ParquetFiles(new FileSchema(List.of(), FileSchema.NO_PERIOD), Map.of(), false)
              .footer(entry(task.file()));
      return footer.rows() == task.file().recordCount() ? footer.periods() : Map.of();
    } catch (Failure e) {
      LoggerFactory.getLogger(FileRows.class).debug("No footer: {}", task.file().location(), e);
      return Map.of();
    }
  }

  /** Returns a data file of the table as storage knows it. */
  public FileEntry entry(DataFile file) {
    return new FileEntry(
        StorageFileIO.open(table, file.location()),
        false,
        file.fileSizeInBytes(),
        0,
        FileEntry.NO_MARK);
  }

  /** Returns true if reading the file's columns by name gives the same as by field id. */
  private boolean hasTodaysNames(FileEntry file) {
    Schema schema = table.schema();
    Schema stored =
        ParquetSchemaUtil.convert(ParquetFooters.read(file).getFileMetaData().getSchema());
    return schema.idToName().entrySet().containsAll(stored.idToName().entrySet())
        && schema.idToName().keySet().stream()
            .allMatch(
                id ->
                    stored.findField(id) != null || schema.findField(id).initialDefault() == null);
  }

  private void readRecords(FileScanTask task, List<Column> columns, RowSink sink)
      throws IOException {
    Schema wanted =
        TypeUtil.select(
            table.schema(),
            columns.stream()
                .flatMap(column -> IcebergNames.find(table.schema(), column.name()).stream())
                .map(Types.NestedField::fieldId)
                .collect(toSet()));
    GenericDeleteFilter deletes = new GenericDeleteFilter(table.io(), task, table.schema(), wanted);
    ReadBuilder<Record, ?> reader =
        FormatModelRegistry.readBuilder(
                task.file().format(), Record.class, table.io().newInputFile(task.file()))
            .project(deletes.requiredSchema())
            .idToConstant(
                PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant));
    String mapping = table.properties().get(TableProperties.DEFAULT_NAME_MAPPING);
    if (mapping != null) {
      reader = reader.withNameMapping(NameMappingParser.fromJson(mapping));
    }
    RecordValues values = new RecordValues(deletes.requiredSchema(), columns);
    try (CloseableIterable<Record> records = deletes.filter(reader.build())) {
      for (List<Record> some : Iterables.partition(records, ROWS_PER_BATCH)) {
        sink.rows(
            RowBatch.of(
                some.stream()
                    .map(record -> new Row(0, Instant.EPOCH, values.of(record)))
                    .toList()));
      }
    }
  }
}
