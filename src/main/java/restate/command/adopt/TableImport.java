package restate.command.adopt;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.model.TableName;
import restate.report.Progress;
import restate.table.HiveTable;
import restate.table.MaintenanceTransaction;
import restate.table.ScratchTable;
import restate.table.TableRowCounts;
import restate.table.TableSql;

/**
 * Fills the table from another, period by period, and adopts each batch once Hive's counts of the
 * two agree. Until all are done the ledger says so, and the next writing command carries on.
 */
public final class TableImport {
  private static final int MOST_PERIODS = 48;
  private static final int MOST_PARTITIONS = 1_000;

  private final Run run;
  private final Ledger ledger;
  private final HiveTable target;
  private final Adopt adopt;
  private final TableSql from;
  private final TableRowCounts source;

  private TableImport(Run run, SourceTable old) {
    this.run = run;
    this.ledger = run.ledger();
    this.target = run.target();
    this.adopt = new Adopt(run);
    this.from = old.sql(target.shape().eventTime());
    this.source = new TableRowCounts(target::queries, from, true, Optional.empty());
  }

  /** Periods that the ledger has are left alone, so running it again catches up. */
  public static void perform(Run run, TableName name) {
    SourceTable old = SourceTable.find(run.target().catalog(), name);
    old.checkFits(run.target().shape());
    new TableImport(run, old).copy(old);
  }

  public static void finish(Run run, Entry.ImportIntent begun) {
    if (run.target().catalog().describe(begun.source()).isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The copy from "
              + begun.source()
              + " was interrupted, and that table is gone. Some periods may be short of rows.\nRestore it, or accept what is here: restate adopt --take-over");
    }
    perform(run, begun.source());
  }

  private void copy(SourceTable old) {
    TableRowCounts present = target.census(Optional.empty());
    boolean resumed = ledger.maintenance().unfinished(Entry.ImportIntent.class).isPresent();
    Set<String> recorded =
        ledger.periods(Optional.empty()).stream().map(ProcessTime::digits).collect(toSet());
    List<Partition> leftovers =
        present.partitions().stream()
            .filter(partition -> !recorded.contains(partition.period()))
            .toList();
    if (!resumed && !leftovers.isEmpty()) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          target.sql().name()
              + " has rows that the ledger does not know, which a copy could overwrite.\nRecord them first: restate adopt");
    }
    Map<Boolean, List<ProcessTime>> known =
        adopt.periodsOf(source).stream()
            .collect(groupingBy(period -> recorded.contains(period.digits())));
    adopt.claim();
    if (recorded.isEmpty()) {
      // Later on, the old table's retention is no business of this one's.
      adopt.takeFloor(old.description());
    }
    if (known.containsKey(false)
        && ledger
            .maintenance()
            .unfinished(Entry.ImportIntent.class)
            .filter(begun -> begun.source().equals(from.name()))
            .isEmpty()) {
      run.record(new Entry.ImportIntent(run.allocateStamp(), from.name()));
    }
    run.finishInterrupted(period -> true);
    warnOfDifferences(known.getOrDefault(true, List.of()));
    Map<String, Long> sizes =
        source.partitions().stream().collect(groupingBy(Partition::period, counting()));
    Deque<ProcessTime> queue = new ArrayDeque<>(known.getOrDefault(false, List.of()));
    while (!queue.isEmpty()) {
      List<ProcessTime> batch = new ArrayList<>();
      for (long partitions = 0;
          !queue.isEmpty() && batch.size() < MOST_PERIODS && partitions < MOST_PARTITIONS; ) {
        partitions += sizes.getOrDefault(queue.element().digits(), 0L);
        batch.add(queue.remove());
      }
      copy(batch, leftovers);
    }
    // A load would take a straggler of a period that was refused here for all of that period.
    if (ledger.maintenance().unfinished(Entry.ImportIntent.class).isPresent()
        && known.getOrDefault(false, List.of()).stream().noneMatch(run.report()::hasProblem)) {
      run.record(new Entry.Finished(Entry.ImportIntent.KIND));
      adopt.warnOfFilesWithoutRows(from.name());
    }
  }

  private void copy(List<ProcessTime> batch, List<Partition> leftovers) {
    SortedMap<Partition, Long> wanted =
        source.count(batch.stream().map(ProcessTime::digits).toList());
    List<PeriodChange> changes =
        adopt.changes(batch, wanted, source.sql(batch.stream().map(ProcessTime::digits).toList()));
    List<String> periods = changes.stream().map(change -> change.period().digits()).toList();
    wanted
        .keySet()
        .removeIf(
            partition ->
                !periods.contains(partition.period())
                    || !ledger.cutoffs().keeps(partition.hour().orElseThrow()));
    Set<Partition> stale =
        leftovers.stream()
            .filter(
                partition ->
                    batch.stream().anyMatch(period -> period.digits().equals(partition.period())))
            .collect(toCollection(TreeSet::new));
    if (!wanted.isEmpty() || !stale.isEmpty()) {
      List<String> replaced =
          Sets.union(wanted.keySet(), stale).stream()
              .map(Partition::period)
              .distinct()
              .sorted()
              .toList();
      send(replaced, wanted.keySet(), stale);
      if (!run.isDryRun()) {
        Partition.checkCounts(
            target
                .queries()
                .count(target.sql().within(Sets.union(wanted.keySet(), stale)), replaced),
            wanted);
      }
    }
    adopt.record(changes);
  }

  private void send(List<String> periods, Set<Partition> wanted, Set<Partition> stale) {
    try (MaintenanceTransaction errand = new MaintenanceTransaction(run)) {
      ScratchTable copy =
          new ScratchTable(
              new TableName(target.sql().name().database(), "restate_copy_" + errand.id()),
              target.shape().columns());
      errand.prepare(copy.create(false, false));
      if (!wanted.isEmpty()) {
        errand.prepare(copy.fill(from, wanted));
      }
      List<String> statements =
          target.layout().planImport(run, target, errand.staging(), copy, wanted, stale);
      errand.send(Progress.span(periods), () -> {}, statements);
      errand.prepare(copy.drop());
    }
  }

  private void warnOfDifferences(List<ProcessTime> periods) {
    List<ProcessTime> different = new ArrayList<>();
    for (List<ProcessTime> some : Lists.partition(periods, Adopt.PERIODS_PER_QUERY)) {
      SortedMap<Partition, Long> counts =
          source.count(some.stream().map(ProcessTime::digits).toList());
      for (ProcessTime period : some) {
        Map<Partition, Long> here =
            ledger
                .period(period)
                .current()
                .map(version -> Partition.rows(period, ledger.cutoffs().kept(version)))
                .orElseGet(TreeMap::new);
        if (!here.equals(
            Maps.filterKeys(
                counts,
                key ->
                    key.period().equals(period.digits())
                        && key.hour().map(ledger.cutoffs()::keeps).orElse(true)))) {
          different.add(period);
        }
      }
    }
    if (!different.isEmpty()) {
      run.report()
          .warn(
              "Here already, with other counts than in "
                  + from.name()
                  + ", and left as they are: "
                  + Wording.some(different)
                  + ".");
    }
  }
}
