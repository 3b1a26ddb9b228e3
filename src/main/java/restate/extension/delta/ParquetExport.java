package restate.extension.delta;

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
import java.util.TreeMap;
import java.util.UUID;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Partition;
import restate.model.TableName;
import restate.report.Progress;
import restate.storage.Checksum;
import restate.storage.FileEntry;
import restate.storage.FolderRights;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.EventTable;
import restate.table.hive.HiveEventTable;
import restate.table.hive.client.Catalog;
import restate.table.hive.client.HiveSession;
import restate.table.hive.sql.TableSql;

/**
 * Has Hive write partitions as Parquet into a hidden folder of the Delta table, and counts their
 * rows.
 */
final class ParquetExport implements AutoCloseable {
  static final String FOLDER = "_restate_staging";

  private final EventTable hiveTable;
  private final TableSql source;
  private final Location root;
  private final Location folder;
  private final ExportTable table;
  private final String prefix;

  /** A file that Hive has written. */
  record Written(FileEntry file, ParquetFooter footer) {}

  ParquetExport(EventTable hiveTable, Ledger ledger, TableSql source, Location root) {
    this(hiveTable, ledger, source, root, FOLDER);
  }

  /** Exports into another hidden folder, for a caller that does not hold the lock. */
  ParquetExport(
      EventTable hiveTable, Ledger ledger, TableSql source, Location root, String hidden) {
    String id = UUID.randomUUID().toString().substring(0, 8);
    this.hiveTable = hiveTable;
    this.source = source;
    this.root = root;
    this.folder = root.child(hidden + "/" + id);
    this.prefix =
        "restate_delta_"
            + Checksum.of(hidden.equals(FOLDER) ? ledger.id().orElseThrow() : hidden)
                .substring(0, 12)
            + "_";
    this.table =
        new ExportTable(
            new TableName(source.name().database(), prefix + id),
            source.shape().columns(),
            folder.uri());
  }

  /**
   * Prepares the session, and returns the Delta type of the timestamps that it writes. Hive 4 marks
   * its microsecond timestamps as having no zone. Hive 3 has only the older INT96.
   */
  static DataType timestamps(EventTable hiveTable) {
    return HiveEventTable.hive(hiveTable).isOffline()
            || ExportTable.writesMicroseconds(HiveEventTable.hive(hiveTable).session())
        ? TimestampNTZType.TIMESTAMP_NTZ
        : TimestampType.TIMESTAMP;
  }

  List<String> statements(Collection<Partition> partitions) {
    Comparator<Partition> order =
        Comparator.comparing(
            source.layout().isPartitionedByPeriod() ? Partition::period : Partition::eventKey);
    List<String> statements = new ArrayList<>(List.of(table.create()));
    Lists.partition(
            partitions.stream().sorted(order).toList(),
            HiveEventTable.hive(hiveTable).traits().partitionsPerInsert())
        .forEach(some -> statements.add(table.fill(source, some)));
    statements.add(Catalog.dropStatement(table.name()));
    return statements;
  }

  /** Removes the tables and folders of earlier exports. It lists them before it checks the lock. */
  void deleteLeftovers(Run run) {
    HiveEventTable.hive(hiveTable)
        .catalog()
        .dropStatements(source.name().database(), prefix)
        .forEach(run.table().requireSqlEngine("This")::execute);
    run.deleteLeftovers(folder.parent(), any -> true);
  }

  /** Exports the partitions, and fails unless each has the wanted row count. */
  Map<Partition, List<Written>> write(SortedMap<Partition, Long> wanted, Progress progress) {
    makeSharedFolder();
    StructType wantedSchema = DeltaSchemas.of(source.shape().columns(), timestamps(hiveTable));
    List<String> statements = statements(wanted.keySet());

    for (int sent = 0; sent < statements.size(); sent++) {
      progress.advance(sent, statements.size());
      HiveEventTable.hive(hiveTable).session().execute(statements.get(sent));
    }
    try (ParallelLister lister = new ParallelLister(root)) {
      Map<Partition, List<Written>> written = new TreeMap<>();
      lister
          .map(wanted.keySet(), partition -> Map.entry(partition, written(partition, wantedSchema)))
          .forEach(one -> written.put(one.getKey(), one.getValue()));
      List<String> differences =
          Partition.differences(
              Maps.transformValues(
                  written,
                  files ->
                      files.stream()
                          .mapToLong(one -> one.footer().statistics().getNumRecords())
                          .sum()),
              wanted);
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
  }

  @Override
  public void close() {
    folder.deleteQuietly();
    Folders.removeEmptyBelow(root, folder.parent());
  }

  /** Has Hive write one row here, and moves its file as an export would. */
  void tryOneRow() {
    makeSharedFolder();
    HiveSession session = HiveEventTable.hive(hiveTable).session();
    ExportTable probe =
        new ExportTable(
            table.name(), List.of(new Column("probe", ColumnType.STRING)), folder.uri());
    session.execute(probe.create());
    try {
      session.execute(probe.fillProbe());
    } finally {
      session.execute(Catalog.dropStatement(probe.name()));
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

  private void makeSharedFolder() {
    FolderRights.makeOwnFolder(root);
    folder.makeFolder();
    HiveEventTable.hive(hiveTable)
        .location()
        .or(() -> HiveEventTable.hive(hiveTable).catalog().databaseLocation(source.name()))
        .flatMap(uri -> Folders.onSameStore(folder, uri))
        .ifPresent(model -> FolderRights.shareWithServer(folder, model));
  }

  private List<Written> written(Partition partition, StructType schema) {
    return folder.child(ExportTable.folder(partition)).list().stream()
        .filter(file -> !file.name().matches("[._].*") && file.size() > 0)
        .map(file -> new Written(file, footer(file, schema)))
        .toList();
  }

  private static ParquetFooter footer(FileEntry file, StructType schema) {
    try {
      ParquetFooter footer = ParquetFooter.read(file, List.of());
      footer
          .shiftedBy()
          .ifPresent(
              zone -> {
                throw new Failure(
                    ErrorCode.HIVE_FAILED,
                    "Hive shifted the timestamps in its Parquet files from "
                        + Wording.printable(zone)
                        + ", so Delta's readers would get other times.\nAllow hive.parquet.write.int64.timestamp to be set, which takes Hive 4, or run Hive's tasks in UTC.");
              });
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
