package restate.command.adopt;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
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
import restate.ledger.Version;
import restate.model.AddedColumns;
import restate.model.EventHour;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.reconcile.ArchiveComparison;
import restate.reconcile.RowArchiver;
import restate.report.Progress;
import restate.table.EventTable;
import restate.table.PeriodReplacement;
import restate.table.Replacement;
import restate.table.TableAccess;
import restate.table.TableRowCounts;
import restate.table.TableScan;
import restate.table.TableSurvey;

/**
 * Fills the table from another one, period by period, and adopts each batch once the table has
 * proved its rows. The import stays unfinished in the ledger until every period is done, so the
 * next writing command resumes it.
 */
public final class TableImport {
  public static final RunSpec SPEC =
      RunSpec.changingTable("adopt").finishingItself(Entry.ImportIntent.KIND);

  private static final int MOST_PERIODS = 48;
  private static final int MOST_PARTITIONS = 1_000;
  private static final long MOST_BYTES = 4L << 30;

  private final Run run;
  private final Ledger ledger;
  private final EventTable table;

  private final RowArchiver archiver;
  private final CountedVersions counted;
  private final Adopt adopt;
  private final Reconciliation reconciliation;
  private final SourcePlace place;
  private final SourceTable old;

  private final TableRowCounts source;
  private final TableRowCounts present;

  private TableImport(RunContext context, SourcePlace place, SourceTable old, TableScan rows) {
    this.run = context.run();

    this.archiver = context.rowArchiver();
    this.ledger = run.ledger();
    this.table = context.table();
    this.counted = new CountedVersions(ledger, table, run.settings().source());
    this.adopt = new Adopt(context);
    this.reconciliation = new Reconciliation(context, old.lastChange(), false);
    this.place = place;
    this.old = old;
    this.source = new TableRowCounts(rows, ledger, Optional.empty());
    this.present = new TableRowCounts(table.newScan(), ledger, Optional.empty());
  }

  /** Runs the import. A second run copies only the periods that are new or differ. */
  public static void perform(RunContext context, SourcePlace place, Adopt.Request request) {
    if (place.other().isEmpty()) {
      perform(context, place, request, context.table());
      return;
    }
    TableAccess access =
        TableAccess.reading(
            context.run().folders(), context.run().platform(), context.run().ledger());
    try (EventTable beside = place.other().get().open(access)) {
      perform(context, place, request, beside);
    }
  }

  /** The source is read through a table of its catalog, which need not exist. */
  private static void perform(
      RunContext context, SourcePlace place, Adopt.Request request, EventTable beside) {
    EventTable table = context.table();
    TableSurvey survey = beside.definition().survey(place.name()).orElseThrow(place::absent);
    SourceTable old = SourceTable.of(place.name(), survey, table.shape().grain());
    AddedColumns added = old.description().addedColumns();
    table.definition().propose(added);
    old.checkFits(table.shape());
    request.since().ifPresent(Handover.of(context, request.forced())::beginAt);
    if (context.run().ledger().since().isEmpty()) {
      old.checkAllHavePeriods(survey);
    }
    context.replacer().finishInterrupted();
    // A batch of the recovery withdraws any proposal that it has not claimed.
    table.definition().propose(added);
    // The rows are counted only once an interrupted copy has been settled.
    context.run().fence();
    new TableImport(context, place, old, old.newScan(beside, table.shape().eventTime())).copy();
  }

  public static void finish(RunContext context, Entry.ImportIntent begun) {
    SourcePlace place = SourcePlace.of(context.tableContext(), context.table(), begun);
    perform(context, place, new Adopt.Request(false, Optional.empty(), false));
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
    old.description()
        .since()
        .filter(first -> recorded.isEmpty() && periods.headSet(first).isEmpty())
        .filter(first -> ledger.since().isEmpty())
        .ifPresent(first -> run.record(new Entry.Since(first)));
    adopt.claim();
    if (recorded.isEmpty()) {
      // Only the first import takes the source's cut-off. Later, this table has its own.
      adopt.takeCutoff(old.description());
    }
    PeriodCopier copier = new PeriodCopier(run, source, present, floor());
    Set<PeriodId> same =
        new TreeSet<>(Sets.filter(periods, period -> recorded.contains(period.digits())));
    for (List<PeriodId> some :
        Lists.partition(List.copyOf(same), ArchiveComparison.PERIODS_PER_SCAN)) {
      same.removeAll(copier.differing(Lists.transform(some, PeriodId::digits)));
    }
    periods.removeAll(same);
    if (!periods.isEmpty() && begun.filter(place::isSourceOf).isEmpty()) {
      run.record(place.newIntent(run.stamp()));
    }
    reconciliation.perform(Sets.filter(same, reconciliation::lacksFiles), present::count);
    copyInBatches(periods, copier);
    // The import stays unfinished after a refusal, or a load would take the refused file.
    if ((run.report().isDryRun() || reconciliation.refuseFilesThatWereLeftOut())
        && ledger.maintenance().unfinished(Entry.ImportIntent.class).isPresent()) {
      run.record(new Entry.Finished(Entry.ImportIntent.KIND));
    }
  }

  /** Returns the periods that an import from this source has made, which it may have withdrawn. */
  private List<PeriodId> copiedBefore() {
    NavigableMap<Long, Entry.ImportIntent> imports = new TreeMap<>();
    ledger
        .scans()
        .readAll(Entry.ImportIntent.class)
        .forEach(intent -> imports.put(intent.run().number(), intent));
    List<PeriodId> copied = new ArrayList<>();
    for (PeriodId period : ledger.periods(Optional.empty())) {
      PeriodHistory.Committed first = Iterables.getFirst(ledger.period(period).versions(), null);
      if (first != null && first.version().kind() == Version.Kind.ADOPT) {
        Map.Entry<Long, Entry.ImportIntent> last = imports.floorEntry(first.run().number());
        if (last != null && place.mayBeSourceOf(last.getValue())) {
          copied.add(period);
        }
      }
    }
    return copied;
  }

  private void copyInBatches(Set<PeriodId> periods, PeriodCopier copier) {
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
      copy(batch, copier);
    }
  }

  private void copy(List<PeriodId> batch, PeriodCopier copier) {
    List<String> names = Lists.transform(batch, PeriodId::digits);
    SortedMap<PeriodHour, Long> after = new TreeMap<>(source.count(names));
    after.keySet().removeIf(hour -> !copier.isCopied(hour));
    Deque<Version> queue = new ArrayDeque<>();
    for (PeriodId period : batch) {
      after.putAll(
          Maps.filterKeys(TableRowCounts.recorded(ledger, period), key -> !copier.isCopied(key)));
      reconciliation.unlessRefused(
          period,
          () -> {
            SortedMap<EventHour, Long> found = counted.hours(period, after);
            saveRows(period, copier.hoursOf(List.of(period.digits())));
            queue.add(counted.version(period, found, List.of()));
          });
    }
    SortedMap<PeriodHour, Long> before =
        copier.hoursOf(names).isEmpty() ? new TreeMap<>() : present.count(names);
    while (!queue.isEmpty()) {
      List<PeriodId> copied = send(queue, before, copier);
      run.unlessDryRun(() -> reconciliation.perform(copied, any -> after));
    }
  }

  /**
   * Replaces the next periods of the queue in one change, and returns those that were not refused.
   */
  private List<PeriodId> send(
      Deque<Version> queue, SortedMap<PeriodHour, Long> before, PeriodCopier copier) {
    List<PeriodReplacement> staged = new ArrayList<>();
    try (Transaction transaction = run.fenceAndBegin();
        Replacement change = table.newReplacement(transaction, (version, rejects) -> {})) {
      while (!queue.isEmpty() && change.files().bytes() < MOST_BYTES) {
        Version next = queue.remove();
        String period = next.processTime().digits();
        SortedMap<PeriodHour, Long> own =
            new TreeMap<>(Maps.filterKeys(before, hour -> hour.period().equals(period)));
        reconciliation.unlessRefused(
            next.processTime(), () -> staged.add(copier.stage(next, own, change)));
      }
      recordCountsFirst(staged);
      List<PeriodReplacement> changing =
          staged.stream()
              .filter(one -> !one.touched().isEmpty() || !one.partitions().isEmpty())
              .toList();
      if (!changing.isEmpty()) {
        change.replace(changing);
        transaction.publish(Progress.span(PeriodReplacement.periods(changing)), change);
      }
    }
    return Lists.transform(staged, PeriodReplacement::period);
  }

  /**
   * A period that is here already gets its version before the copy. If the run ends after the copy,
   * the tables are equal, and nothing else would show that its files no longer give its rows.
   */
  private void recordCountsFirst(List<PeriodReplacement> staged) {
    Map<PeriodId, SortedMap<EventHour, Long>> hours = new TreeMap<>();
    for (PeriodReplacement one : staged) {
      if (run.report().isDryRun() || ledger.period(one.period()).current().isPresent()) {
        hours.put(one.period(), one.version().hours());
      }
    }
    reconciliation.recordCounts(hours, source.scan(PeriodReplacement.periods(staged)));
  }

  /** Archives what only this table has of a period that is to be copied again. */
  private void saveRows(PeriodId period, Set<PeriodHour> where) {
    if (!run.report().isDryRun()
        && !where.isEmpty()
        && ledger.period(period).current().isPresent()) {
      archiver.save(archiver.keptRows(where), period).map(List::of).ifPresent(archiver::record);
    }
  }

  /** Returns the first event hour that both tables keep, if either has expired any. */
  private Optional<EventHour> floor() {
    return Stream.concat(Stream.ofNullable(ledger.cutoffs().table()), old.cutoff().stream())
        .max(Comparator.naturalOrder());
  }
}
