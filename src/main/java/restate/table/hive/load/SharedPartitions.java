package restate.table.hive.load;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import restate.datafile.FileSchema;
import restate.datafile.staging.StagingFiles;
import restate.error.Refusal;
import restate.error.Wording;
import restate.model.Column;
import restate.model.Partition;
import restate.model.PeriodHour;
import restate.model.StorageFormat;
import restate.sql.Quoting;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.PeriodReplacement;
import restate.table.files.PartitionFolders;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.TableFolder;
import restate.table.hive.sql.ScanPlan;

/**
 * The partitions of a table with {@code layout: files} that another job has made. restate writes in
 * their usual folders, and in the table's format and columns, so Hive must read them that way.
 */
record SharedPartitions(HiveTable table) {
  /** Refuses the period if Hive would not read its files in one of its partitions. */
  void checkReadable(PeriodReplacement period, StagingFiles staging) {
    if (!areShared()) {
      return;
    }
    Map<Partition, Map<String, String>> existing = describe(period.after().keySet());
    PartitionFolders folders = table.folders();
    for (String key : staging.eventKeys(period.period())) {
      Partition partition = table.partition(key, period.period());
      Location usual = folders.folderOf(partition);
      Map<String, String> found = existing.getOrDefault(partition, Map.of());
      String folder = found.get(ScanPlan.LOCATION);
      if (folder != null && !Folders.onSameStore(usual, folder).equals(Optional.of(usual))) {
        throw refusal(
            partition,
            "is in " + Wording.printable(folder) + ", and restate writes only in the usual folder",
            "Move its files to "
                + Wording.printable(usual.uri())
                + ", and tell Hive: restate query "
                + Wording.shellWord(table.sql().move(partition, usual.uri())));
      }
      StorageFormat format = table.shape().limits().format();
      String input = found.get("file.inputformat");
      if (input != null && StorageFormat.ofColumnarInput(input).orElse(null) != format) {
        throw refusal(
            partition,
            "is not stored as " + format + ", as the table is",
            "Write it again as " + format + ".");
      }
    }
  }

  /**
   * Returns the statements that give the periods' partitions the columns that the table has gained.
   */
  List<String> addColumns(List<PeriodReplacement> periods) {
    List<String> statements = new ArrayList<>();
    if (!areShared()) {
      return statements;
    }

    List<Column> all =
        new FileSchema(table.shape().dataColumns(), table.schema().periodColumn()).inFileOrder();
    describe(PeriodReplacement.touched(periods))
        .forEach(
            (partition, found) ->
                Optional.ofNullable(found.get("columns"))
                    .map(Splitter.on(',')::splitToList)
                    .map(
                        own -> all.stream().filter(column -> !own.contains(column.name())).toList())
                    .filter(lacking -> !lacking.isEmpty())
                    .ifPresent(lacking -> statements.add(addColumns(partition, lacking))));
    return statements;
  }

  private String addColumns(Partition partition, List<Column> columns) {
    return table
        .sql()
        .template("direct/add-partition-columns")
        .with("partition", table.sql().keys().spec(partition))
        .with("columns", columns.stream().map(Quoting::column).collect(joining(", ")))
        .render();
  }

  private boolean areShared() {
    return table.schema().layout().hasOwnFiles()
        && table
            .stored()
            .filter(found -> found.since().isPresent() || !TableFolder.isCreatedByRestate(found))
            .isPresent();
  }

  private Map<Partition, Map<String, String>> describe(Set<PeriodHour> hours) {
    return new TreeMap<>(table.queries().describe(table.sql(), hours));
  }

  private Refusal refusal(Partition partition, String fault, String remedy) {
    return new Refusal(
        "It has rows for partition "
            + Wording.printable(table.shape().keys().path(partition))
            + ", which "
            + fault
            + ". Hive would not read them.\n"
            + remedy);
  }
}
