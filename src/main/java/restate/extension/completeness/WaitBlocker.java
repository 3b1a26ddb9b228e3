package restate.extension.completeness;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Findings;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/**
 * Something that keeps event hours from passing. Both {@code wait} and the markers use these.
 *
 * @param periods the periods that cause it, if any
 */
record WaitBlocker(
    String reason, RangeSet<Long> hours, Optional<PeriodRange> periods, String message) {

  static WaitBlocker watermark(Arrivals arrivals) {
    Optional<Instant> watermark = arrivals.watermark();
    return new WaitBlocker(
        WaitResult.Reason.WATERMARK,
        ImmutableRangeSet.of(
            watermark.map(time -> Range.atLeast(arrivals.grain().index(time))).orElse(Range.all())),
        Optional.empty(),
        watermark
            .map(
                time ->
                    "The watermark is at " + time + ". It moves on as later periods are loaded.")
            .orElse("There is no watermark, since no rows have been loaded."));
  }

  /**
   * Returns the blockers in the ledger: the feed's start, gaps, refusals, unfinished changes, the
   * findings of {@code verify}, and expiry.
   */
  static List<WaitBlocker> inLedger(Arrivals arrivals) {
    List<WaitBlocker> found = new ArrayList<>();
    if (!arrivals.periods().isEmpty()) {
      found.add(beforeFeed(arrivals));
    }
    for (PeriodRange gap : arrivals.gaps(arrivals.periods())) {
      found.add(
          new WaitBlocker(
              WaitResult.Reason.GAP,
              ImmutableRangeSet.of(arrivals.hoursNear(gap)),
              Optional.of(gap),
              gap
                  + " has not been loaded. If it will never come: restate reprocess --process-time "
                  + gap
                  + " --empty"));
    }
    Ledger ledger = arrivals.ledger();
    for (Entry.Refused refused : ledger.refusals()) {
      PeriodRange period = new PeriodRange(refused.processTime(), refused.processTime());
      found.add(
          new WaitBlocker(
              WaitResult.Reason.REFUSED,
              ImmutableRangeSet.of(arrivals.hoursNear(period)),
              Optional.of(period),
              "A file of " + period + " was refused. See: restate status"));
    }
    for (Entry.Strays.Stray stray : ledger.files().strays()) {
      found.add(
          new WaitBlocker(
              WaitResult.Reason.REFUSED,
              hours(arrivals.grain(), stray.hours().stream()),
              Optional.empty(),
              Wording.printable(stray.file().name())
                  + " has rows for these hours, and was refused. See: restate status"));
    }
    Stream.concat(ledger.unfinished().stream(), ledger.settings().unchecked().stream())
        .distinct()
        .forEach(period -> found.add(unfinished(arrivals, period)));
    ledger
        .maintenance()
        .unfinishedWork()
        .forEach(intent -> found.add(unfinished(arrivals.grain(), intent)));
    Findings.standing(ledger).forEach(finding -> found.add(difference(arrivals.grain(), finding)));
    found.addAll(ofHolds(arrivals, false));
    EventHour cutoff = ledger.cutoffs().table();
    if (cutoff != null) {
      found.add(
          new WaitBlocker(
              WaitResult.Reason.EXPIRED,
              ImmutableRangeSet.of(Range.lessThan(arrivals.grain().index(cutoff.start()))),
              Optional.empty(),
              "Event hours before " + cutoff + " have expired."));
    }
    return found;
  }

  /**
   * Returns a blocker for each period that lacks a pending file. It holds the period's own hours,
   * and the earlier ones that would not pass if the period had yet to come.
   */
  static List<WaitBlocker> pending(Arrivals arrivals, HourRule rule) {
    List<WaitBlocker> found = new ArrayList<>();
    for (PeriodId period : arrivals.ledger().files().pending()) {
      PeriodRange range = new PeriodRange(period, period);
      Arrivals before = arrivals.before(period);
      RangeSet<Long> hours = TreeRangeSet.create(List.of(arrivals.hoursNear(range)));
      RangeSet<Long> passed = TreeRangeSet.create(hours);
      passed.remove(Range.atLeast(arrivals.step(arrivals.start(period))));
      if (rule.complete().isEmpty()) {
        passed.removeAll(watermark(before).hours());
      }
      passed.removeAll(
          new HeldHours(rule.with(Optional.empty(), Optional.of(false)), before)
              .among(
                  ImmutableRangeSet.copyOf(passed),
                  ImmutableRangeSet.of(),
                  ImmutableRangeSet.of()));
      hours.removeAll(passed);
      found.add(
          new WaitBlocker(
              WaitResult.Reason.PENDING,
              hours,
              Optional.of(range),
              "A file of " + period + " was still pending at the last load. See: restate status"));
    }
    return found;
  }

  /** Returns a blocker for each follower that is behind, and that a run catches up when it ends. */
  static List<WaitBlocker> followers(Arrivals arrivals) {
    return ofHolds(arrivals, true);
  }

  private static WaitBlocker beforeFeed(Arrivals arrivals) {
    long firstHour = FeedStart.firstHour(arrivals);
    return new WaitBlocker(
        WaitResult.Reason.BEFORE_FEED,
        ImmutableRangeSet.of(Range.lessThan(firstHour)),
        Optional.empty(),
        "The feed begins at "
            + arrivals.grain().hourAt(firstHour)
            + ". Earlier rows would be in periods before "
            + arrivals.periods().get(0).processTime()
            + ". Load those or, if they had no rows: restate reprocess --process-time FIRST..LAST --empty");
  }

  private static WaitBlocker difference(Grain grain, Findings.Finding finding) {
    List<EventHour> named = finding.hours();
    return new WaitBlocker(
        WaitResult.Reason.DIFFERENCE,
        named == null ? ImmutableRangeSet.of(Range.all()) : hours(grain, named.stream()),
        Optional.ofNullable(finding.period()).map(period -> new PeriodRange(period, period)),
        finding.describe() + " To mend: " + finding.remedy());
  }

  private static List<WaitBlocker> ofHolds(Arrivals arrivals, boolean endingWithRun) {
    return arrivals.holds().stream()
        .filter(hold -> hold.endsWithRun() == endingWithRun)
        .map(
            hold ->
                new WaitBlocker(
                    hold.reason(),
                    hours(arrivals.grain(), hold.eventTimes()),
                    hold.period().map(period -> new PeriodRange(period, period)),
                    hold.message()))
        .toList();
  }

  private static RangeSet<Long> hours(Grain grain, Stream<EventHour> named) {
    return TreeRangeSet.create(
        named
            .map(hour -> grain.index(hour.start()))
            .map(hour -> Range.closedOpen(hour, hour + 1))
            .toList());
  }

  /** Returns every event hour that overlaps these times. */
  private static RangeSet<Long> hours(Grain grain, Range<Instant> times) {
    Range<Long> hours =
        times.hasLowerBound() ? Range.atLeast(grain.index(times.lowerEndpoint())) : Range.all();
    return ImmutableRangeSet.of(
        times.hasUpperBound()
            ? hours.intersection(
                Range.lessThan(grain.index(times.upperEndpoint().minusNanos(1)) + 1))
            : hours);
  }

  private static WaitBlocker unfinished(Grain grain, Entry.MaintenanceIntent intent) {
    RangeSet<Long> hours = TreeRangeSet.create();
    if (intent instanceof Entry.CompactionIntent rewriting) {
      hours.addAll(hours(grain, rewriting.parts().stream().map(Entry.CompactionIntent.Part::hour)));
    } else if (intent instanceof Entry.ImportIntent || intent instanceof Entry.ErasureIntent) {
      hours.add(Range.all());
    }
    return new WaitBlocker(
        WaitResult.Reason.UNFINISHED,
        hours,
        Optional.empty(),
        "The " + intent.kind() + " is unfinished. If no run is at work on it: restate load");
  }

  /** Blocks the hours near an unfinished period, and all others in which it has rows. */
  private static WaitBlocker unfinished(Arrivals arrivals, PeriodId period) {
    PeriodRange range = new PeriodRange(period, period);
    PeriodHistory history = arrivals.ledger().period(period);
    RangeSet<Long> hours = TreeRangeSet.create(List.of(arrivals.hoursNear(range)));
    hours.addAll(
        hours(
            arrivals.grain(),
            Stream.concat(
                    history.current().stream(),
                    history.unfinished().stream().map(PeriodChange::version))
                .flatMap(version -> version.hoursWithDuplicates().keySet().stream())));
    return new WaitBlocker(
        WaitResult.Reason.UNFINISHED,
        hours,
        Optional.of(range),
        "A change to " + period + " is unfinished. If no run is at work on it: restate load");
  }
}
