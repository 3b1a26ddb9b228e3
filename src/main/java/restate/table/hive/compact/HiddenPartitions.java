package restate.table.hive.compact;

import static java.util.stream.Collectors.toCollection;

import com.google.common.base.Suppliers;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import restate.datafile.DataFormat;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.storage.FolderRights;
import restate.storage.Folders;
import restate.storage.Location;
import restate.storage.ObjectStore;
import restate.table.Attempt;
import restate.table.CompactionResult.Part;
import restate.table.CompactionResult.State;
import restate.table.Compactor;
import restate.table.files.PartitionFolders;
import restate.table.hive.core.FileChange;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StatementChange;
import restate.table.hive.load.FormerDirectFolders;

/**
 * Moves partitions from {@link FormerDirectFolders the hidden folder} to their usual ones. A
 * partition's files are renamed, and then Hive is told. Until then Hive still names the hidden
 * folder, so an interrupted move is simply made again. No file that has rows is deleted.
 */
final class HiddenPartitions {
  private static final int PERIODS_AT_ONCE = 24;

  private final HiveTable table;
  private final Compactor.Committer run;
  private final FormerDirectFolders former;
  private final Supplier<DataFormat> format;

  HiddenPartitions(HiveTable table, Compactor.Committer run) {
    this.table = table;
    this.run = run;
    this.former = new FormerDirectFolders(table);
    this.format = Suppliers.memoize(() -> table.fileForm().format(table.shape()));
  }

  /** Moves every partition, and stops the run unless the hidden folder is then gone. */
  List<Part> moveAll() {
    if (!table.exists() || !hasHiddenFolder()) {
      table.unlessDryRun(former::deleteUnused);
      return List.of();
    }
    run.fenceAndBegin().close();
    table.unlessDryRun(former::deleteUnused);
    SortedSet<String> periods =
        table.partitions(Optional.empty()).stream()
            .map(Partition::period)
            .collect(toCollection(TreeSet::new));
    table.ledger().unfinished().forEach(period -> periods.remove(period.digits()));
    List<Part> moved = new ArrayList<>();
    for (List<String> some : Iterables.partition(periods, PERIODS_AT_ONCE)) {
      moved.addAll(move(some));
    }
    table.unlessDryRun(this::removeHiddenFolder);
    return moved;
  }

  /** Finishes an interrupted move, except for the periods that have been replaced since. */
  void finish(Entry.CompactionIntent begun) {
    Set<Partition> partitions = new TreeSet<>();
    begun
        .parts()
        .forEach(part -> partitions.add(table.partition(part.hour().digits(), part.period())));
    try (Attempt attempt = run.fenceAndBegin()) {
      partitions.retainAll(table.partitions(Optional.empty()));
      List<String> periods = partitions.stream().map(Partition::period).distinct().toList();
      publish(attempt, Maps.filterKeys(hiddenFolders(periods), partitions::contains), () -> {});
      FileChange.analyze(table, partitions);
      run.record(new Entry.Finished(Entry.CompactionIntent.KIND));
    }
  }

  /** Only the direct route needs restate to reach the table's folder. */
  private boolean hasHiddenFolder() {
    try {
      return table.folders().byPeriod() && former.root().exists();
    } catch (Failure e) {
      if (table.access().folders().placed().exists()) {
        throw e;
      }
      return false;
    }
  }

  private List<Part> move(List<String> periods) {
    Map<Partition, Location> hidden = hiddenFolders(periods);
    hidden.entrySet().removeIf(one -> !isFree(one.getKey(), one.getValue()));
    if (hidden.isEmpty()) {
      return List.of();
    }
    List<Part> results = new ArrayList<>();
    hidden.forEach(
        (partition, folder) -> {
          long files = PartitionFolders.dataFiles(folder.list()).size();
          boolean planned = table.report().isDryRun();
          results.add(
              Part.of(
                  table.shape(),
                  partition,
                  planned ? State.PLANNED : State.MOVED,
                  files,
                  planned ? null : files));
        });
    List<Entry.CompactionIntent.Part> parts = hidden.keySet().stream().map(this::recorded).toList();
    try (Attempt attempt = run.fenceAndBegin()) {
      publish(
          attempt,
          hidden,
          () -> run.record(new Entry.CompactionIntent(run.stamp(), null, parts, List.of())));
      FileChange.analyze(table, hidden.keySet());
      run.record(new Entry.Finished(Entry.CompactionIntent.KIND));
    }
    return results;
  }

  private void publish(Attempt attempt, Map<Partition, Location> hidden, Runnable intent) {
    List<StatementChange.Step> steps = new ArrayList<>();
    hidden.forEach(
        (partition, folder) -> {
          Location usual = table.folders().folderOf(partition);
          steps.add(
              new StatementChange.Step(
                  "-- Move the files of " + Wording.printable(folder.toString()),
                  () -> moveFiles(folder, usual)));
          steps.add(new StatementChange.Step(table.sql().move(partition, usual.uri()), null));
        });
    attempt.publish(
        Wording.count(hidden.size(), "partition"), intent, StatementChange.of(table, steps));
  }

  /** An object store copies and then deletes, so a file may be in both places. */
  private void moveFiles(Location folder, Location usual) {
    if (!ObjectStore.holds(usual)) {
      FolderRights.makeBelow(table.folders().root(), usual);
    }
    for (FileEntry file : table.access().listEarlier(folder)) {
      Location target = usual.child(file.name());
      if (target.exists()) {
        table.access().deleter().delete(target);
      }
      if (!file.location().renameUnlessTaken(target)) {
        throw new Failure(
            ErrorCode.STORAGE_FAILED,
            "Something else has written "
                + Wording.printable(target.toString())
                + ".\nMove it away, then: restate compact --all");
      }
    }
  }

  /** Rows that are in the usual folder already would join the partition's own. */
  private boolean isFree(Partition partition, Location hidden) {
    Location usual = table.folders().folderOf(partition);
    if (withRows(usual).isEmpty() || withRows(hidden).isEmpty()) {
      return true;
    }
    stop(
        Wording.printable(usual.toString())
            + " has files that are in no partition, so the partition's own were not moved there.\nMove them away, then: restate compact --all");
    return false;
  }

  private Map<Partition, Location> hiddenFolders(List<String> periods) {
    Map<Partition, Location> hidden = new TreeMap<>();
    if (!periods.isEmpty()) {
      table
          .queries()
          .plan(table.storedSql(), periods)
          .folders()
          .forEach(
              (partition, uri) ->
                  Folders.onSameStore(former.root(), uri)
                      .filter(folder -> FormerDirectFolders.hides(uri))
                      .ifPresent(folder -> hidden.put(partition, folder)));
    }
    return hidden;
  }

  private void removeHiddenFolder() {
    List<FileEntry> left = withRows(former.root());
    if (left.isEmpty()) {
      table
          .access()
          .deleter()
          .deleteIn(former.root().parent(), entry -> entry.location().equals(former.root()));
      former.deleteUnused();
    } else {
      stop(
          "The hidden folder still has "
              + Wording.some(
                  Lists.transform(left, file -> Wording.printable(file.location().toString())))
              + ".\nMSCK REPAIR may have dropped their partitions. See restate verify, and reprocess the periods that it names."
              + " Once it passes, move these files away, then: restate compact --all");
    }
  }

  /** Hive empties a partition by writing a file of no rows. An unreadable file may have some. */
  private List<FileEntry> withRows(Location folder) {
    return Folders.tree(folder).stream()
        .filter(file -> !file.isFolder() && file.size() > 0 && !PartitionFolders.isHidden(file))
        .filter(this::mayHaveRows)
        .toList();
  }

  private boolean mayHaveRows(FileEntry file) {
    try {
      return format.get().footer(file).rows() > 0;
    } catch (Failure e) {
      return true;
    }
  }

  /** A period that the ledger lacks has version 0. */
  private Entry.CompactionIntent.Part recorded(Partition partition) {
    PeriodId period = new PeriodId(partition.period());
    EventHour hour = table.shape().keys().startOf(partition, table.shape().grain()).orElseThrow();
    Optional<Version> version = table.ledger().period(period).current();
    return new Entry.CompactionIntent.Part(
        period,
        version.map(Version::number).orElse(0),
        hour,
        version.map(one -> one.hours().get(hour)).orElse(0L));
  }

  private void stop(String message) {
    table.report().stopped(new Failure(ErrorCode.NOT_COMPLETE, message));
  }
}
