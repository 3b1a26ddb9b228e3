package restate.extension.delta;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.UUID;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PeriodHour;
import restate.model.RowShape;
import restate.model.TableName;
import restate.report.Progress;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.storage.Checksum;
import restate.storage.FileEntry;
import restate.storage.FolderRights;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.EventTable;
import restate.table.SqlDatabase;
import restate.table.SqlEngine;

/**
 * Has Hive write partitions as Parquet into a hidden folder of the Delta table, and counts their
 * rows.
 */
final class ParquetExport implements AutoCloseable {
  static final String FOLDER = "_restate_staging";

  private final EventTable events;
  private final SqlEngine sql;
  private final RowShape shape;
  private final Location root;
  private final Location folder;
  private final String prefix;
  private final TableName table;

  /** A file that Hive has written. */
  record Written(FileEntry file, ParquetFooter footer) {}

  /**
   * Prepares an export of these of the table's columns.
   *
   * @param hidden {@link #FOLDER}, or another name for a caller that does not hold the lock
   */
  ParquetExport(EventTable events, Ledger ledger, RowShape shape, Location root, String hidden) {
    String id = UUID.randomUUID().toString().substring(0, 8);
    String owner = hidden.equals(FOLDER) ? ledger.id().orElseThrow() : hidden;
    this.events = events;
    this.sql = events.requireSqlEngine(DeltaFollower.ENGINE_USER);
    this.shape = shape;
    this.root = root;
    this.folder = root.child(hidden + "/" + id);
    this.prefix = "restate_delta_" + Checksum.of(owner).substring(0, 12) + "_";
    this.table = new TableName(events.definition().settings().name().database(), prefix + id);
  }

  /**
   * Prepares the session, and returns the Delta type of the timestamps that it writes. Hive 4 marks
   * its microsecond timestamps as having no zone. Hive 3 has only the older INT96.
   */
  static DataType timestamps(SqlEngine sql) {
    if (sql.isOffline()) {
      return TimestampNTZType.TIMESTAMP_NTZ;
    }
    Template.named("delta/export-session").statements().forEach(sql::tryOut);
    String int64 = sql.setting("hive.parquet.write.int64.timestamp").orElse("false");
    return Boolean.parseBoolean(int64) ? TimestampNTZType.TIMESTAMP_NTZ : TimestampType.TIMESTAMP;
  }

  /** Returns the statements that export each partition into a folder, where its files remain. */
  List<String> statements(Collection<PeriodHour> partitions) {
    boolean byPeriod = events.definition().schema().layout().isPartitionedByPeriod();
    Comparator<PeriodHour> order =
        Comparator.comparing(byPeriod ? PeriodHour::period : PeriodHour::eventKey);
    String values =
        shape.columns().stream().map(column -> Quoting.name(column.name())).collect(joining(", "));
    SqlDatabase database = sql.database();
    List<String> statements = new ArrayList<>(List.of(create(shape.columns())));
    for (List<PeriodHour> some :
        Lists.partition(
            partitions.stream().sorted(order).toList(), database.partitionsPerInsert())) {
      statements.add(
          database
              .reading("delta/fill-export", some)
              .with("export", Quoting.name(table))
              .with("values", values)
              .render());
    }
    statements.add(SqlDatabase.dropStatement(table));
    return statements;
  }

  /** Removes the tables and folders of earlier exports. It lists them before it checks the lock. */
  void deleteLeftovers(Run run) {
    sql.database().tables().stream()
        .filter(name -> name.startsWith(prefix))
        .forEach(
            name -> sql.execute(SqlDatabase.dropStatement(new TableName(table.database(), name))));
    run.deleteLeftovers(folder.parent(), any -> true);
  }

  /** Exports the partitions, and fails unless each has the wanted row count. */
  Map<PeriodHour, List<Written>> write(SortedMap<PeriodHour, Long> wanted, Progress progress) {
    makeSharedFolder();
    StructType wantedSchema = DeltaSchemas.of(shape.columns(), timestamps(sql));
    List<String> statements = statements(wanted.keySet());

    for (int sent = 0; sent < statements.size(); sent++) {
      progress.advance(sent, statements.size());
      sql.executeOnScratch(statements.get(sent));
    }
    Map<PeriodHour, List<Written>> written =
        new ParallelLister(root)
            .toMap(wanted.keySet(), partition -> written(partition, wantedSchema));
    List<String> differences =
        PeriodHour.differences(Maps.transformValues(written, ParquetExport::rows), wanted);
    if (!differences.isEmpty()) {
      throw new Failure(
          ErrorCode.COUNT_MISMATCH,
          "The Parquet files that Hive wrote differ from the ledger: "
              + Wording.some(differences)
              + ".\nSee that the server reaches "
              + root
              + " at that address, and that restate verify finds the table whole.");
    }
    return written;
  }

  @Override
  public void close() {
    folder.deleteQuietly();
    Folders.removeEmptyBelow(root, folder.parent());
  }

  /** Has Hive write one row here, and moves its file as an export would. */
  void tryOneRow() {
    makeSharedFolder();
    sql.executeOnScratch(create(List.of(new Column("probe", ColumnType.STRING))));
    try {
      sql.executeOnScratch(
          Template.named("delta/fill-probe").with("export", Quoting.name(table)).render());
    } finally {
      sql.executeOnScratch(SqlDatabase.dropStatement(table));
    }
    Location file =
        Folders.tree(folder).stream()
            .filter(entry -> !entry.isFolder() && !entry.name().matches("[._].*"))
            .findFirst()
            .orElseThrow(
                () ->
                    new Failure(
                        ErrorCode.COUNT_MISMATCH,
                        "Hive wrote a file that restate does not find.\nSee that the server reaches "
                            + root
                            + " at that address."))
            .location();
    file.renameUnlessTaken(folder.child("moved"));
  }

  private String create(List<Column> columns) {
    return Template.named("delta/create-export")
        .with("export", Quoting.name(table))
        .with("columns", columns.stream().map(Quoting::column).collect(joining(", ")))
        .with("location", Quoting.literal(folder.uri()))
        .render();
  }

  private void makeSharedFolder() {
    FolderRights.makeOwnFolder(root);
    folder.makeFolder();
    events
        .definition()
        .location()
        .or(sql.database()::location)
        .flatMap(uri -> Folders.onSameStore(folder, uri))
        .ifPresent(model -> FolderRights.shareWithServer(folder, model));
  }

  private List<Written> written(PeriodHour partition, StructType schema) {
    return folder.child("restate_part=" + String.join("", partition.values())).list().stream()
        .filter(file -> !file.name().matches("[._].*") && file.size() > 0)
        .map(file -> new Written(file, footer(file, schema)))
        .toList();
  }

  private static long rows(List<Written> files) {
    return files.stream().mapToLong(file -> file.footer().statistics().getNumRecords()).sum();
  }

  private static ParquetFooter footer(FileEntry file, StructType schema) {
    try {
      ParquetFooter footer = ParquetFooter.read(file, List.of());
      if (footer.shiftedBy().isPresent()) {
        throw new Failure(
            ErrorCode.HIVE_FAILED,
            "Hive shifted the timestamps in its Parquet files from "
                + Wording.printable(footer.shiftedBy().get())
                + ", so Delta's readers would get other times.\nAllow hive.parquet.write.int64.timestamp to be set, which takes Hive 4, or run Hive's tasks in UTC.");
      }
      if (!footer.schema().equals(schema)) {
        throw new IllegalArgumentException(
            "its columns are " + footer.schema() + " instead of " + schema);
      }
      return footer;
    } catch (IllegalArgumentException e) {
      throw new Failure(
          ErrorCode.HIVE_FAILED,
          "Hive wrote " + file.location() + ", which cannot be used: " + e.getMessage(),
          e);
    }
  }
}
