package restate.extension.completeness;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.Streams;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.extension.Hold;
import restate.ledger.Entry;
import restate.ledger.Findings;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.RefusedRows;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.PartitionSpec;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/** Finds what blocks event hours in the ledger. {@link HourRule} judges their estimates. */
final class LedgerBlockers {
  private final Arrivals arrivals;
  private final Ledger ledger;
  private final Supplier<Reach> reach;
  private final List<Blocker> found = new ArrayList<>();

  private LedgerBlockers(Arrivals arrivals, double thinTail) {
    this.arrivals = arrivals;
    this.reach = Suppliers.memoize(() -> Reach.of(arrivals, thinTail));
    this.ledger = arrivals.ledger();
  }

  /** Returns the blockers that outlast a run, except for the watermark. */
  static List<Blocker> lasting(Arrivals arrivals, HourRule rule) {
    LedgerBlockers blockers =
        new LedgerBlockers(arrivals, Math.min(Reach.THIN_TAIL, 1 - rule.complete().orElse(0.0)));
    blockers.addMissingRows();
    blockers.found.addAll(new SenderHolds(arrivals, rule).blockers());
    blockers.addRefusals();
    blockers.addUnfinishedChanges();
    blockers.addFindings();
    blockers.addHolds(false);
    blockers.addExpiry();
    blockers.addPendingFiles(rule);
    return blockers.found;
  }

  /** Returns a blocker for each follower that is behind, and that a run catches up when it ends. */
  static List<Blocker> followers(Arrivals arrivals) {
    LedgerBlockers blockers = new LedgerBlockers(arrivals, Reach.THIN_TAIL);
    blockers.addHolds(true);
    return blockers.found;
  }

  static Blocker watermark(Arrivals arrivals) {
    Instant time = arrivals.watermark().orElse(null);
    if (time == null) {
      String message = "There is no watermark, since no rows have been loaded.";
      return new Blocker(Blocker.WATERMARK, Range.all(), message);
    }
    String message = "The watermark is at " + time + ". It moves on as later periods are loaded.";
    return new Blocker(Blocker.WATERMARK, Range.atLeast(arrivals.grain().index(time)), message);
  }

  private void addMissingRows() {
    if (!arrivals.isEmpty()) {
      long firstHour = FeedStart.firstHour(arrivals);
      found.add(
          new Blocker(
              Blocker.BEFORE_FEED,
              Range.lessThan(firstHour),
              "The feed begins at "
                  + arrivals.grain().hourAt(firstHour)
                  + ". Earlier rows would be in periods before "
                  + arrivals.oldest()
                  + ". Load those or, if they had no rows: restate reprocess --process-time FIRST..LAST --empty"));
    }
    for (PeriodRange gap : arrivals.gaps(arrivals.periods())) {
      String advice =
          periodsWithFiles().anyMatch(gap::contains)
              ? "It has files that are waiting. See: restate status"
              : "If it will never come: restate reprocess --process-time " + gap + " --empty";
      RangeSet<Long> hours = ImmutableRangeSet.of(reach.get().ofGap(gap));
      add(Blocker.GAP, hours, gap.first(), gap + " has not been loaded. " + advice);
    }
  }

  /** Returns the periods that the ledger knows to have files which are not in the table. */
  private Stream<PeriodId> periodsWithFiles() {
    return Streams.concat(
        ledger.refusals().stream().map(Entry.Refused::processTime),
        ledger.files().strays().stream().flatMap(stray -> Stream.ofNullable(stray.unread())),
        ledger.files().pending().stream(),
        ledger.unfinished().stream());
  }

  /**
   * A refused file blocks the hours that it has rows for. The reach of its period stands in for
   * records whose time cannot be read, and the whole horizon for files that were never looked at.
   */
  private void addRefusals() {
    for (Entry.Refused refused : ledger.refusals()) {
      PeriodId period = refused.processTime();
      RefusedRows rows = refused.rows();
      RangeSet<Long> hours = rows == null ? inHorizon(period) : listed(rows.hours());
      if (rows == null) {
        hours.addAll(hoursOf(ledger.period(period).current().stream()));
      } else if (!rows.exact()) {
        hours.addAll(inReach(period));
      }
      add(
          Blocker.REFUSED,
          hours,
          period,
          "A file of " + period + " was refused. See: restate status");
    }
    for (Entry.Strays.Stray stray : ledger.files().strays()) {
      RangeSet<Long> hours = listed(stray.hours());
      Optional.ofNullable(stray.unread()).map(this::inReach).ifPresent(hours::addAll);
      add(
          Blocker.REFUSED,
          hours,
          null,
          Wording.printable(stray.file().name())
              + " has rows for these hours, and was refused. See: restate status");
    }
  }

  /** An unfinished period blocks the hours in its reach, and all others in which it has rows. */
  private void addUnfinishedChanges() {
    String unfinished = " is unfinished. If no run is at work on it: restate load";
    for (PeriodId period :
        ImmutableSet.copyOf(Iterables.concat(ledger.unfinished(), ledger.settings().unchecked()))) {
      PeriodHistory history = ledger.period(period);
      RangeSet<Long> hours = inReach(period);
      hours.addAll(
          hoursOf(Stream.concat(history.current().stream(), history.unfinishedVersions())));
      add(Blocker.UNFINISHED, hours, period, "A change to " + period + unfinished);
    }
    for (Entry.MaintenanceIntent intent : ledger.maintenance().unfinishedWork()) {
      add(Blocker.UNFINISHED, hoursOf(intent), null, "The " + intent.kind() + unfinished);
    }
  }

  private void addFindings() {
    for (Findings.Finding finding : Findings.standing(ledger)) {
      List<EventHour> named = finding.hours();
      add(
          Blocker.DIFFERENCE,
          named == null ? ImmutableRangeSet.of(Range.all()) : arrivals.steps(named.stream()),
          finding.period(),
          finding.describe() + " To mend: " + finding.remedy());
    }
  }

  private void addHolds(boolean endingWithRun) {
    for (Hold hold : arrivals.holds()) {
      if (hold.endsWithRun() == endingWithRun) {
        RangeSet<Long> hours = overlapping(hold.eventTimes());
        add(hold.reason(), hours, hold.period().orElse(null), hold.message());
      }
    }
  }

  private void addExpiry() {
    EventHour cutoff = ledger.cutoffs().table();
    if (cutoff != null) {
      String message = "Event hours before " + cutoff + " have expired.";
      found.add(new Blocker(Blocker.EXPIRED, Range.lessThan(arrivals.step(cutoff)), message));
    }
  }

  /**
   * A pending file blocks its period's own hours, and the earlier ones that would not pass if the
   * period had yet to come.
   */
  private void addPendingFiles(HourRule rule) {
    for (PeriodId period : ledger.files().pending()) {
      Arrivals before = arrivals.before(period);
      RangeSet<Long> passed = inHorizon(period);
      passed.remove(Range.atLeast(arrivals.step(period)));
      if (rule.usesWatermark()) {
        passed.removeAll(watermark(before).hours());
      }
      passed.removeAll(
          Blocker.union(rule.with(Optional.empty(), Optional.of(false)).judge(before, passed)));
      RangeSet<Long> hours = inHorizon(period);
      hours.removeAll(passed);
      add(
          Blocker.PENDING,
          hours,
          period,
          "A file of " + period + " was still pending at the last load. See: restate status");
    }
  }

  private void add(String reason, RangeSet<Long> hours, @Nullable PeriodId period, String message) {
    found.add(new Blocker(reason, hours, period, message));
  }

  private RangeSet<Long> inReach(PeriodId period) {
    return TreeRangeSet.create(List.of(reach.get().of(new PeriodRange(period, period))));
  }

  /** Returns the hours that have the period in their horizon, and any others in its reach. */
  private RangeSet<Long> inHorizon(PeriodId period) {
    RangeSet<Long> hours = inReach(period);
    hours.add(arrivals.hoursNear(new PeriodRange(period, period)));
    return hours;
  }

  private RangeSet<Long> listed(List<EventHour> hours) {
    return RefusedRows.indexes(hours, arrivals.grain());
  }

  private RangeSet<Long> hoursOf(Stream<Version> versions) {
    return arrivals.steps(versions.flatMap(one -> one.hoursWithDuplicates().keySet().stream()));
  }

  private RangeSet<Long> hoursOf(Entry.MaintenanceIntent intent) {
    if (intent instanceof Entry.CompactionIntent compaction) {
      RangeSet<Long> hours =
          TreeRangeSet.create(
              arrivals.steps(compaction.parts().stream().map(Entry.CompactionIntent.Part::hour)));
      compaction.times().forEach(time -> hours.addAll(overlapping(PartitionSpec.span(time))));
      return hours;
    }
    return intent instanceof Entry.ImportIntent || intent instanceof Entry.ErasureIntent
        ? ImmutableRangeSet.of(Range.all())
        : ImmutableRangeSet.of();
  }

  private RangeSet<Long> overlapping(Range<Instant> times) {
    RangeSet<Long> hours = TreeRangeSet.create(List.of(Range.<Long>all()));
    if (times.hasLowerBound()) {
      hours.remove(Range.lessThan(arrivals.grain().index(times.lowerEndpoint())));
    }
    if (times.hasUpperBound()) {
      hours.remove(Range.atLeast(arrivals.grain().index(times.upperEndpoint().minusNanos(1)) + 1));
    }
    return hours;
  }
}
