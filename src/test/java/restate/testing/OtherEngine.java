package restate.testing;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimap;
import com.google.common.collect.Streams;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.GenericDeleteFilter;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FanoutDataWriter;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.PartitionSet;
import restate.model.TableName;
import restate.table.iceberg.catalog.CatalogSession;

/**
 * Changes a site's Iceberg table as another engine would, with Iceberg's own readers, writers and
 * commits. Each method is one commit to the table as it is then.
 */
public final class OtherEngine implements AutoCloseable {
  private final CatalogSession session;
  private final TableName name;

  /** A row that no delete file removes, and its position in its data file. */
  private record LiveRow(Record values, long position) {}

  public OtherEngine(TestPipeline pipeline) {
    this(pipeline.iceberg().session(), TableName.parse(pipeline.table()));
  }

  /** Changes a table of any catalog. */
  public OtherEngine(CatalogSession session, TableName name) {
    this.session = session;
    this.name = name;
  }

  /** Returns the table as it is now, for changes of its spec, properties and snapshots. */
  public Table table() {
    return session.require(name);
  }

  /** Appends rows to the video table. The process time may be null. */
  public void append(String processTime, List<Event> events) {
    Table table = table();
    append(Lists.transform(events, event -> record(table, processTime, event)));
  }

  /** Appends rows of the table's schema. */
  public void append(List<Record> rows) {
    Table table = table();
    AppendFiles append = table.newAppend();
    write(table, rows).forEach(append::appendFile);
    append.commit();
  }

  /** Creates the table. */
  public void create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
    session.create(name, schema, spec, Optional.empty(), properties);
  }

  /** Writes all live rows again, into one file for each partition of the current spec. */
  public void compact() {
    Table table = table();
    RewriteFiles rewrite = table.newRewrite().validateFromSnapshot(snapshotId());
    for (FileScanTask task : IcebergSite.files(table)) {
      rewrite.deleteFile(task.file());
      task.deletes().forEach(rewrite::deleteFile);
    }
    write(table, IcebergSite.records(IcebergGenerics.read(table))).forEach(rewrite::addFile);
    rewrite.commit();
  }

  /** Expires every snapshot but the current one, and deletes the files that only they had. */
  public void expireSnapshots() {
    table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
  }

  /** Deletes rows with position delete files or, from format version 3 on, deletion vectors. */
  public void deleteByPosition(String column, Object value) {
    Table table = table();
    RowDelta delta = table.newRowDelta().validateFromSnapshot(snapshotId());
    for (FileScanTask task : IcebergSite.files(table)) {
      List<LiveRow> live = liveRows(table, task);
      SortedSet<Long> kept = new TreeSet<>();
      live.stream()
          .filter(row -> !value.equals(row.values().getField(column)))
          .forEach(row -> kept.add(row.position()));
      if (kept.size() < live.size()) {
        long[] gone =
            LongStream.range(0, task.file().recordCount())
                .filter(at -> !kept.contains(at))
                .toArray();
        task.deletes().stream().filter(ContentFileUtil::isDV).forEach(delta::removeDeletes);
        delta.addDeletes(
            TestFiles.unchecked(
                () ->
                    TableUtil.formatVersion(table) < 3
                        ? positionDeletes(table, task, gone)
                        : deletionVector(table, task, gone)));
      }
    }
    delta.commit();
  }

  /** Deletes rows with an equality delete file in each partition. */
  public void deleteByEquality(String column, Object value) {
    Table table = table();
    Schema key = table.schema().select(column);
    GenericFileWriterFactory writers =
        new GenericFileWriterFactory.Builder(table)
            .equalityFieldIds(new int[] {key.findField(column).fieldId()})
            .equalityDeleteRowSchema(key)
            .build();
    PartitionSet seen = PartitionSet.create(table.specs());
    RowDelta delta = table.newRowDelta();
    for (FileScanTask task : IcebergSite.files(table)) {
      if (seen.add(task.file().specId(), task.file().partition())) {
        EqualityDeleteWriter<Record> writer =
            writers.newEqualityDeleteWriter(newFile(table), task.spec(), task.partition());
        writer.write(GenericRecord.create(key).copy(column, value));
        delta.addDeletes(closed(writer).toDeleteFile());
      }
    }
    delta.commit();
  }

  /** Sets columns of the rows that have this value, by writing their files again. */
  public void update(String column, Object value, Map<String, Object> changes) {
    Table table = table();
    Predicate<Record> isChosen = row -> value.equals(row.getField(column));
    OverwriteFiles overwrite = table.newOverwrite();
    for (FileScanTask task : IcebergSite.files(table)) {
      List<Record> rows = Lists.transform(liveRows(table, task), LiveRow::values);
      if (rows.stream().anyMatch(isChosen)) {
        overwrite.deleteFile(task.file());
        write(table, Lists.transform(rows, row -> isChosen.test(row) ? row.copy(changes) : row))
            .forEach(overwrite::addFile);
      }
    }
    overwrite.commit();
  }

  public long snapshotId() {
    return table().currentSnapshot().snapshotId();
  }

  /** Returns the video table's events by process time, which is empty for rows that have none. */
  public Multimap<String, Event> events() {
    Multimap<String, Event> events = ArrayListMultimap.create();
    forEachEvent(events::put);
    return events;
  }

  /** Passes on the same one by one. */
  public void forEachEvent(BiConsumer<String, Event> action) {
    try (CloseableIterable<Record> rows = IcebergGenerics.read(table()).build()) {
      for (Record row : rows) {
        action.accept(
            Objects.toString(row.getField("process_time"), ""),
            new Event(
                (String) row.getField("device_id"),
                (String) row.getField("event_type"),
                ((LocalDateTime) row.getField("event_time")).toInstant(ZoneOffset.UTC),
                (Long) row.getField("play_time_ms"),
                (Long) row.getField("buffer_time_ms")));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    session.close();
  }

  private static Record record(Table table, String processTime, Event event) {
    Record row = GenericRecord.create(table.schema());
    row.setField("device_id", event.device());
    row.setField("event_type", event.kind());
    row.setField("event_time", LocalDateTime.ofInstant(event.time(), ZoneOffset.UTC));
    row.setField("play_time_ms", event.play());
    row.setField("buffer_time_ms", event.buffer());
    row.setField("process_time", processTime);
    return row;
  }

  private static List<LiveRow> liveRows(Table table, FileScanTask task) {
    Schema numbered = TypeUtil.join(table.schema(), new Schema(MetadataColumns.ROW_POSITION));
    GenericDeleteFilter deletes =
        new GenericDeleteFilter(table.io(), task, table.schema(), numbered);
    ReadBuilder<Record, ?> reader =
        FormatModelRegistry.readBuilder(
            task.file().format(), Record.class, table.io().newInputFile(task.file()));
    return TestFiles.unchecked(
        () -> {
          try (CloseableIterable<Record> rows =
              deletes.filter(reader.project(deletes.requiredSchema()).build())) {
            return Streams.stream(rows)
                .map(row -> new LiveRow(row, row.get(table.schema().columns().size(), Long.class)))
                .toList();
          }
        });
  }

  private static List<DataFile> write(Table table, List<Record> rows) {
    FanoutDataWriter<Record> writer =
        new FanoutDataWriter<>(
            new GenericFileWriterFactory.Builder(table).build(),
            files(table, FileFormat.PARQUET),
            table.io(),
            Long.MAX_VALUE);
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    for (Record row : rows) {
      key.partition(new InternalRecordWrapper(row.struct()).wrap(row));
      writer.write(row, table.spec(), key);
    }
    return closed(writer).result().dataFiles();
  }

  private static DeleteFile positionDeletes(Table table, FileScanTask task, long[] positions)
      throws IOException {
    PositionDeleteWriter<Record> writer =
        new GenericFileWriterFactory.Builder(table)
            .build()
            .newPositionDeleteWriter(newFile(table), task.spec(), task.partition());
    try (writer) {
      for (long position : positions) {
        writer.write(PositionDelete.<Record>create().set(task.file().location(), position));
      }
    }
    return writer.toDeleteFile();
  }

  private static DeleteFile deletionVector(Table table, FileScanTask task, long[] positions)
      throws IOException {
    BaseDVFileWriter writer = new BaseDVFileWriter(files(table, FileFormat.PUFFIN), path -> null);
    try (writer) {
      for (long position : positions) {
        writer.delete(task.file().location(), position, task.spec(), task.partition());
      }
    }
    return writer.result().deleteFiles().get(0);
  }

  private static EncryptedOutputFile newFile(Table table) {
    return files(table, FileFormat.PARQUET).newOutputFile();
  }

  private static OutputFileFactory files(Table table, FileFormat format) {
    return OutputFileFactory.builderFor(table, 0, 0).format(format).build();
  }

  private static <T extends Closeable> T closed(T writer) {
    return TestFiles.unchecked(
        () -> {
          writer.close();
          return writer;
        });
  }
}
