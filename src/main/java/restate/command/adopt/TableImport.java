package restate.command.adopt;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.reconcile.ArchiveComparison;
import restate.reconcile.RowArchiver;
import restate.report.Progress;
import restate.rows.compare.RowChecksums;
import restate.rows.compare.RowHasher;
import restate.table.EventTable;
import restate.table.TableRowCounts;
import restate.table.TableScan;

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
  private final EventTable table;

  private final RowArchiver archiver;
  private final CountedVersions counted;
  private final Adopt adopt;
  private final Reconciliation reconciliation;
  private final SourceTable old;
  private final TableScan from;
  private final TableRowCounts source;
  private final TableRowCounts present;

  private TableImport(RunContext context, SourceTable old) {
    this.run = context.run();

    this.archiver = context.rowArchiver();
    this.ledger = run.ledger();
    this.table = context.table();
    this.counted = new CountedVersions(ledger, table, run.settings().source());
    this.adopt = new Adopt(context);
    this.reconciliation = new Reconciliation(context, old.lastChange(), false);
    this.old = old;
    this.from = old.newScan(table);
    this.source = new TableRowCounts(from, ledger, Optional.empty());
    this.present = new TableRowCounts(table.newScan(), ledger, Optional.empty());
  }

  /** Runs the import. A second run copies only the periods that are new or differ. */
  public static void perform(RunContext context, TableName name) {
    SourceTable old = SourceTable.of(name, context.table().definition().describe(name));
    old.checkFits(context.table().shape());
    context.replacer().finishInterrupted();
    new TableImport(context, old).copy();
  }

  public static void finish(RunContext context, Entry.ImportIntent begun) {
    if (context.table().definition().describe(begun.source()).isEmpty()) {
      throw new Failure(
          ErrorCode.CONFIG,
          "The copy from "
              + begun.source()
              + " was interrupted, and that table is gone. Some periods may be short of rows.\nRestore it, or accept what is here: restate adopt --take-over");
    }
    perform(context, begun.source());
  }

  private void copy() {
    Optional<Entry.ImportIntent> begun = ledger.maintenance().unfinished(Entry.ImportIntent.class);
    Set<String> recorded =
        ledger.periods(Optional.empty()).stream().map(PeriodId::digits).collect(toSet());
    if (begun.isEmpty()
        && !present.partitions().stream().map(PeriodHour::period).allMatch(recorded::contains)) {
      throw new Failure(
          ErrorCode.TABLE_MISMATCH,
          run.settings().name()
              + " has rows that the ledger does not know, which a copy could overwrite.\nRecord them first: restate adopt");
    }
    SortedSet<PeriodId> periods = new TreeSet<>(adopt.periodsOf(source));
    periods.addAll(copiedBefore());
    adopt.claim();
    if (recorded.isEmpty()) {
      // Only the first import takes the source's cut-off. Later, this table has its own.
      adopt.takeCutoff(old.description());
    }
    Set<PeriodId> same = same(Sets.filter(periods, period -> recorded.contains(period.digits())));
    periods.removeAll(same);
    if (!periods.isEmpty()
        && begun.filter(intent -> intent.source().equals(old.name())).isEmpty()) {
      run.record(new Entry.ImportIntent(run.stamp(), old.name()));
    }
    reconciliation.perform(Sets.filter(same, reconciliation::lacksFiles), present::count);
    Map<String, Long> sizes =
        source.partitions().stream().collect(groupingBy(PeriodHour::period, counting()));
    Deque<PeriodId> queue = new ArrayDeque<>(periods);
    while (!queue.isEmpty()) {
      List<PeriodId> batch = new ArrayList<>();
      for (long partitions = 0;
          !queue.isEmpty() && batch.size() < MOST_PERIODS && partitions < MOST_PARTITIONS; ) {
        partitions += sizes.getOrDefault(queue.element().digits(), 0L);
        batch.add(queue.remove());
      }
      copy(batch);
    }
    // The import stays unfinished after a refusal, or a load would take the refused file.
    if ((run.report().isDryRun() || reconciliation.refuseFilesThatWereLeftOut())
        && ledger.maintenance().unfinished(Entry.ImportIntent.class).isPresent()) {
      run.record(new Entry.Finished(Entry.ImportIntent.KIND));
    }
  }

  /** Returns the periods that an import from this source has made, which it may have withdrawn. */
  private List<PeriodId> copiedBefore() {
    NavigableMap<Long, TableName> imports = new TreeMap<>();
    ledger
        .scans()
        .readAll(Entry.ImportIntent.class)
        .forEach(intent -> imports.put(intent.run().number(), intent.source()));
    List<PeriodId> copied = new ArrayList<>();
    for (PeriodId period : ledger.periods(Optional.empty())) {
      PeriodHistory.Committed first = Iterables.getFirst(ledger.period(period).versions(), null);
      if (first != null && first.version().kind() == Version.Kind.ADOPT) {
        Map.Entry<Long, TableName> last = imports.floorEntry(first.run().number());
        if (last != null && last.getValue().equals(old.name())) {
          copied.add(period);
        }
      }
    }
    return copied;
  }

  /** Returns the periods that have the same rows in both tables, in the hours that both keep. */
  private Set<PeriodId> same(Set<PeriodId> periods) {
    Set<PeriodId> same = new TreeSet<>(periods);

    TableScan own = table.newScan();
    for (List<PeriodId> some : Iterables.partition(periods, ArchiveComparison.PERIODS_PER_SCAN)) {
      List<String> names = some.stream().map(PeriodId::digits).toList();
      same.removeAll(
          sums(own.within(partitionsOf(names)), names)
              .differingFrom(sums(source.scan(names), names)));
    }
    return same;
  }

  private RowChecksums<PeriodId> sums(TableScan rows, List<String> periods) {
    RowChecksums<PeriodId> sums = new RowChecksums<>();
    RowHasher hasher = RowHasher.byHour(rows.shape());
    rows.from(floor())
        .read(periods, partition -> hasher.into(sums.of(new PeriodId(partition.period()))));
    return sums;
  }

  private void copy(List<PeriodId> batch) {
    List<String> names = batch.stream().map(PeriodId::digits).toList();
    SortedMap<PeriodHour, Long> wanted = new TreeMap<>(source.count(names));
    wanted.keySet().removeIf(partition -> !isCopied(partition));
    SortedMap<PeriodHour, Long> after = new TreeMap<>(wanted);
    Map<PeriodId, SortedMap<EventHour, Long>> hours = new TreeMap<>();
    for (PeriodId period : batch) {
      after.putAll(Maps.filterKeys(TableRowCounts.recorded(ledger, period), key -> !isCopied(key)));
      reconciliation.unlessRefused(
          period,
          () -> {
            SortedMap<EventHour, Long> found = counted.hours(period, after);
            saveRows(period);
            hours.put(period, found);
          });
    }
    List<String> periods = hours.keySet().stream().map(PeriodId::digits).toList();
    wanted.keySet().removeIf(partition -> !periods.contains(partition.period()));
    // A period that is here already gets its version first. If the run ends after the copy, the
    // tables are equal, and nothing else would show that its files no longer give its rows.
    reconciliation.recordCounts(
        Maps.filterKeys(
            hours,
            period -> run.report().isDryRun() || ledger.period(period).current().isPresent()),
        source.scan(periods));
    Set<PeriodHour> stale = new TreeSet<>(Sets.filter(partitionsOf(periods), this::isCopied));
    if (!wanted.isEmpty() || !stale.isEmpty()) {
      send(periods, wanted.keySet(), stale);
      TableScan written = table.newScan().within(Sets.union(wanted.keySet(), stale)).from(floor());
      run.unlessDryRun(() -> PeriodHour.checkCounts(written.count(periods), wanted));
    }
    run.unlessDryRun(() -> reconciliation.perform(hours.keySet(), any -> after));
  }

  /** Archives what only this table has of a period that is to be copied again. */
  private void saveRows(PeriodId period) {
    Set<PeriodHour> where = partitionsOf(List.of(period.digits()));
    if (!run.report().isDryRun()
        && !where.isEmpty()
        && ledger.period(period).current().isPresent()) {
      archiver.save(archiver.keptRows(where), period).map(List::of).ifPresent(archiver::record);
    }
  }

  private Set<PeriodHour> partitionsOf(List<String> periods) {
    return Sets.filter(present.partitions(), partition -> periods.contains(partition.period()));
  }

  private boolean isCopied(PeriodHour partition) {
    return partition
        .hour()
        .map(new RetentionCutoffs(floor().orElse(null), null, null)::keeps)
        .orElse(true);
  }

  /** Returns the first event hour that both tables keep, if either has expired any. */
  private Optional<EventHour> floor() {
    return Stream.concat(Stream.ofNullable(ledger.cutoffs().table()), old.cutoff().stream())
        .max(Comparator.naturalOrder());
  }

  private void send(List<String> periods, Set<PeriodHour> wanted, Set<PeriodHour> stale) {
    try (Transaction transaction = run.fenceAndBegin()) {
      transaction.publish(
          Progress.span(periods), table.newImport(transaction, from, wanted, stale));
    }
  }
}
