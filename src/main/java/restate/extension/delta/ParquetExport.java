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
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.hive.Catalog;
import restate.ledger.Ledger;
import restate.model.Partition;
import restate.model.TableName;
import restate.report.Progress;
import restate.storage.Checksum;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.HiveTable;
import restate.table.TableSql;

/**
 * Has Hive write partitions as Parquet into a hidden folder of the Delta table, and counts their
 * rows.
 */
final class ParquetExport implements AutoCloseable {
  static final String FOLDER = "_restate_staging";

  private final HiveTable hiveTable;
  private final TableSql source;
  private final Location root;
  private final Location folder;
  private final ExportTable table;
  private final String prefix;

  /** A file that Hive has written. */
  record Written(FileEntry file, ParquetFooter footer) {}

  ParquetExport(HiveTable hiveTable, Ledger ledger, TableSql source, Location root) {
    String id = UUID.randomUUID().toString().substring(0, 8);
    this.hiveTable = hiveTable;
    this.source = source;
    this.root = root;
    this.folder = root.child(FOLDER + "/" + id);
    this.prefix = "restate_delta_" + Checksum.of(ledger.id().orElseThrow()).substring(0, 12) + "_";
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
  static DataType timestamps(HiveTable hiveTable) {
    return hiveTable.isOffline() || ExportTable.writesMicroseconds(hiveTable.session())
        ? TimestampNTZType.TIMESTAMP_NTZ
        : TimestampType.TIMESTAMP;
  }

  List<String> statements(Collection<Partition> partitions) {
    Comparator<Partition> order =
        Comparator.comparing(
            source.layout().isPartitionedByPeriod() ? Partition::period : Partition::eventKey);
    List<String> statements = new ArrayList<>(List.of(table.create()));
    Lists.partition(
            partitions.stream().sorted(order).toList(), hiveTable.traits().partitionsPerInsert())
        .forEach(some -> statements.add(table.fill(source, some)));
    statements.add(Catalog.dropStatement(table.name()));
    return statements;
  }

  /**
   * Exports the partitions, and fails unless each has the wanted row count. The caller must hold
   * the lock, because this removes what earlier runs left.
   */
  Map<Partition, List<Written>> write(SortedMap<Partition, Long> wanted, Progress progress) {
    hiveTable
        .catalog()
        .dropStatements(source.name().database(), prefix)
        .forEach(hiveTable.session()::execute);
    folder.parent().list().forEach(old -> old.location().deleteQuietly());
    folder.makeFolder();
    StructType wantedSchema = DeltaSchemas.of(source.shape().columns(), timestamps(hiveTable));
    List<String> statements = statements(wanted.keySet());
    progress.step(Progress.Step.INTENT, DeltaFollower.SUBJECT);
    for (int sent = 0; sent < statements.size(); sent++) {
      progress.advance(sent, statements.size());
      hiveTable.session().execute(statements.get(sent));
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
