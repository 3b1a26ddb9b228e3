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
import restate.commit.PeriodReplacer;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.commit.Transactions;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.model.TableName;
import restate.report.Progress;
import restate.table.HiveTable;
import restate.table.ScratchTable;
import restate.table.StagingArea;
import restate.table.TableRowCounts;
import restate.table.TableSql;

/**
 * Fills the table from another one, period by period, and adopts each batch once Hive's counts of
 * the two agree. The import stays unfinished in the ledger until every period is done, so the next
 * writing command resumes it.
 */
public final class TableImport {
  public static final RunSpec SPEC =
      RunSpec.changingTable("adopt").finishingItself(Entry.ImportIntent.KIND);

  private static final int MOST_PERIODS = 48;
  private static final int MOST_PARTITIONS = 1_000;

  private final Run run;
  private final Ledger ledger;
  private final HiveTable table;
  private final Transactions transactions;
  private final StagingArea.Factory staging;
  private final PeriodReplacer replacer;
  private final Adopt adopt;
  private final TableSql from;
  private final TableRowCounts source;

  private TableImport(RunContext context, SourceTable old) {
    this.run = context.run();
    this.transactions = context.transactions();
    this.staging = context.stagingAreas();
    this.replacer = context.replacer();
    this.ledger = run.ledger();
    this.table = context.table();
    this.adopt = new Adopt(context);
    this.from = old.sql(table.shape().eventTime());
    this.source = new TableRowCounts(table::queries, from, true, Optional.empty());
  }

  /** Runs the import. Periods that the ledger has are left alone, so a second run catches up. */
  public static void perform(RunContext context, TableName name) {
    SourceTable old = SourceTable.find(context.table().catalog(), name);
    old.checkFits(context.table().shape());
    new TableImport(context, old).copy(old);
  }

  public static void finish(RunContext context, Entry.ImportIntent begun) {
    if (context.table().catalog().describe(begun.source()).isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The copy from "
              + begun.source()
              + " was interrupted, and that table is gone. Some periods may be short of rows.\nRestore it, or accept what is here: restate adopt --take-over");
    }
    perform(context, begun.source());
  }

  private void copy(SourceTable old) {
    TableRowCounts present = table.countRows(Optional.empty());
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
          table.sql().name()
              + " has rows that the ledger does not know, which a copy could overwrite.\nRecord them first: restate adopt");
    }
    Map<Boolean, List<ProcessTime>> known =
        adopt.periodsOf(source).stream()
            .collect(groupingBy(period -> recorded.contains(period.digits())));
    adopt.claim();
    if (recorded.isEmpty()) {
      // Only the first import takes the source's cut-off. Later, this table has its own.
      adopt.takeCutoff(old.description());
    }
    if (known.containsKey(false)
        && ledger
            .maintenance()
            .unfinished(Entry.ImportIntent.class)
            .filter(begun -> begun.source().equals(from.name()))
            .isEmpty()) {
      run.record(new Entry.ImportIntent(run.allocateStamp(), from.name()));
    }
    replacer.finishInterrupted();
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
    // The import stays unfinished after a refusal, or a load would mistake a straggler of the
    // refused period for the whole period.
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
      run.perform(
          () ->
              Partition.checkCounts(
                  table
                      .queries()
                      .count(table.sql().within(Sets.union(wanted.keySet(), stale)), replaced),
                  wanted));
    }
    adopt.record(changes);
  }

  private void send(List<String> periods, Set<Partition> wanted, Set<Partition> stale) {
    try (Transaction transaction = transactions.fenceAndBegin()) {
      ScratchTable copy =
          new ScratchTable(
              new TableName(table.sql().name().database(), "restate_copy_" + transaction.id()),
              table.shape().columns());
      run.execute(copy.create(false, false));
      if (!wanted.isEmpty()) {
        run.execute(copy.fill(from, wanted));
      }
      List<String> statements =
          table.layout().planImport(run, table, staging.create(transaction), copy, wanted, stale);
      transaction.publish(Progress.span(periods), statements);
      run.execute(copy.drop());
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
