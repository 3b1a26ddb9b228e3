package restate.table.hive.purge;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.RetentionCutoffs;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PartitionSpec;
import restate.model.PeriodId;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.storage.FileEntry;
import restate.storage.Folders;
import restate.storage.Location;
import restate.table.Attempt;
import restate.table.Expiry;
import restate.table.StoredTable;
import restate.table.files.DataFileName;
import restate.table.files.DueTimes;
import restate.table.files.PartitionFolders;
import restate.table.hive.core.FileChange;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StagingArea;
import restate.table.hive.core.StatementChange;
import restate.table.hive.core.StatementChange.Step;
import restate.table.hive.sql.RejectsSql;
import restate.table.hive.sql.TableSql;

/** Plans the removal of what has expired from a Hive table. Another job's rows always stay. */
public final class HiveExpiry {
  private static final int FOLDERS_PER_STEP = 100;

  private final HiveTable table;
  private final Attempt attempt;
  private final Ledger ledger;
  private final boolean resumed;
  private final List<Step> steps = new ArrayList<>();
  private int dropped;

  private HiveExpiry(HiveTable table, Attempt attempt) {
    this.table = table;
    this.attempt = attempt;
    this.ledger = table.ledger();
    this.resumed = ledger.maintenance().unfinished(Entry.ExpiryIntent.class).isPresent();
  }

  public static Expiry plan(HiveTable table, Attempt attempt, RetentionCutoffs cutoffs) {
    HiveExpiry plan = new HiveExpiry(table, attempt);
    Optional.ofNullable(cutoffs.table()).ifPresent(plan::removeRows);
    RejectsSql rejects = new RejectsSql(table.settings().name());
    List<String> rejectPeriods =
        cutoffs.rejects() == null
            ? List.of()
            : rejects.periodsBefore(cutoffs.rejects(), table.session());
    Lists.partition(rejectPeriods, TableSql.PARTITIONS_PER_LIST)
        .forEach(some -> plan.add(List.of(rejects.drop(some))));
    return new Expiry(
        StatementChange.of(table, plan.steps),
        plan.steps.isEmpty(),
        plan.dropped,
        rejectPeriods.size());
  }

  private void removeRows(EventHour cutoff) {
    if (!table.stored().flatMap(StoredTable::cutoff).equals(Optional.of(cutoff))) {
      add(List.of(table.sql().setProperties(Map.of(StoredTable.CUTOFF, cutoff.digits()))));
    }
    if (!table.exists()) {
      return;
    }
    if (table.schema().layout().hasOwnFiles()) {
      deleteFiles(cutoff);
    } else if (table.isAcid() && ledger.since().isPresent()) {
      deleteRows(cutoff, ledger.since().get());
    } else {
      dropPartitions(cutoff);
    }
  }

  private void dropPartitions(EventHour cutoff) {
    Set<Partition> partitions = attachedBefore(cutoff);
    partitions.removeIf(partition -> !ledger.isOwn(partition.period()));
    dropped = partitions.size();
    add(StagingArea.of(table, attempt).attachForEmptying(partitions));
    if (table.writesOwnFiles() && table.keepsDroppedFiles()) {
      // MSCK REPAIR would make a partition of each folder that is left.
      for (List<Partition> some : Iterables.partition(partitions, FOLDERS_PER_STEP)) {
        steps.add(
            new Step(
                "-- Delete " + Wording.count(some.size(), "partition folder"),
                () -> some.forEach(this::deleteFolder)));
      }
    }
    // A drop by time is quicker, and would take another job's periods too.
    add(
        ledger.since().isPresent()
            ? table.sql().drop(partitions)
            : table.sql().dropBelow(cutoff, partitions));
  }

  private void deleteFolder(Partition partition) {
    table.folders().folderOf(partition).delete();
    table.folders().removeIfEmpty(partition);
  }

  private void deleteRows(EventHour cutoff, PeriodId since) {
    PartitionSpec keys = table.shape().keys();
    EventHour from = resumed ? null : ledger.cutoffs().table();
    Set<Partition> partitions = attachedBefore(cutoff);
    partitions.removeIf(partition -> from != null && keys.isBefore(partition, from));
    if (partitions.size() > table.traits().partitionsPerInsert()) {
      add(
          Template.named("acid/many-partitions")
              .with("partitions", "" + partitions.size())
              .statements());
    }
    if (!partitions.isEmpty()) {
      add(
          List.of(
              table
                  .sql()
                  .template("acid/delete-expired")
                  .with("time", table.sql().keys().time())
                  .with("from", Quoting.literal(from == null ? "" : keys.timeOf(from)))
                  .with("cutoff", Quoting.literal(keys.timeOf(cutoff)))
                  .with("since", Quoting.literal(since.digits()))
                  .render()));
    }
  }

  /** No later run writes before the cut-off, so these deletions need no journal. */
  private void deleteFiles(EventHour cutoff) {
    PartitionFolders folders = table.folders();
    Set<Partition> shared = new TreeSet<>();
    for (List<Partition> some : Lists.partition(mayHaveOwnFiles(cutoff), FOLDERS_PER_STEP)) {
      List<Partition> emptied = new ArrayList<>();
      List<Partition> changed = new ArrayList<>();
      folders
          .listPartitions(some)
          .forEach(
              (partition, entries) -> {
                boolean hasOwn = entries.stream().anyMatch(this::isOwn);
                if (hasOwn) {
                  changed.add(partition);
                }
                if (entries.stream().allMatch(this::isOwn)) {
                  emptied.add(partition);
                } else if (hasOwn || resumed) {
                  shared.add(partition);
                }
              });
      if (!changed.isEmpty()) {
        steps.add(
            new Step(
                "-- Delete restate's files in " + Wording.count(changed.size(), "partition folder"),
                () -> deleteOwnFiles(changed)));
      }
      steps.addAll(FileChange.dropping(table, emptied));
      dropped += emptied.size();
    }
    if (!shared.isEmpty()) {
      steps.add(
          new Step(
              "-- Update the statistics of " + Wording.count(shared.size(), "partition"),
              () -> FileChange.analyze(table, Sets.intersection(shared, attachedBefore(cutoff)))));
    }
  }

  /**
   * Another job's partitions stay for good, and may be years of them. So in its table the ledger
   * says where to look, unless an interrupted change keeps it from knowing.
   */
  private List<Partition> mayHaveOwnFiles(EventHour cutoff) {
    if (ledger.since().isEmpty() || resumed || !ledger.unfinished().isEmpty()) {
      return table.folders().partitionsBefore(cutoff);
    }
    List<PeriodId> periods =
        ledger.summaries().stream()
            .filter(
                period ->
                    period.oldestEventHour() != null
                        && period.oldestEventHour().compareTo(cutoff) < 0)
            .map(PeriodSummary::processTime)
            .toList();
    Set<String> times =
        new DueTimes(ledger, table.shape(), null)
            .writtenBy(periods)
            .headSet(table.shape().keys().timeOf(cutoff));
    return table.folders().partitionsOf(times, "");
  }

  private void deleteOwnFiles(List<Partition> partitions) {
    List<Location> files =
        table.folders().listPartitions(partitions).values().stream()
            .flatMap(List::stream)
            .filter(this::isOwn)
            .map(FileEntry::location)
            .toList();
    Folders.forEach(files, file -> file, Location::delete);
  }

  private boolean isOwn(FileEntry file) {
    return DataFileName.parse(file.name())
        .filter(name -> ledger.isOwn(name.firstPeriod()))
        .isPresent();
  }

  private Set<Partition> attachedBefore(EventHour cutoff) {
    Set<Partition> partitions = new TreeSet<>(table.partitions(Optional.empty()));
    partitions.removeIf(partition -> !table.shape().keys().isBefore(partition, cutoff));
    return partitions;
  }

  private void add(List<String> statements) {
    steps.addAll(Step.of(statements));
  }
}
