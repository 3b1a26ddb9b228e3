package restate.extension.completeness;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.DiscreteDomain;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.extension.Gate;
import restate.extension.Hold;
import restate.extension.MissingSender;
import restate.extension.TableContext;
import restate.extension.completeness.forecast.Rhythm;
import restate.extension.completeness.senders.Senders;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Timeline;
import restate.ledger.Watermark;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.PeriodLength;
import restate.model.PeriodRange;

/**
 * The loaded periods and the event hours, placed on one time axis. A step on that axis is an hour,
 * or a day with {@code grain: day}, counted from the epoch.
 *
 * @param periods the loaded periods, oldest first
 * @param rowsByHour what {@link #rows} has read so far, which all cut-offs of a table share
 * @param finder finds the senders of a cut-off
 */
record Arrivals(
    Arrivals.Feed feed,
    Ledger ledger,
    List<PeriodSummary> periods,
    Map<PeriodId, Map<Long, Long>> rowsByHour,
    Function<Arrivals, Senders> finder) {

  /** What a table's arrivals depend on, besides its ledger. */
  record Feed(TableSettings settings, Timeline timeline, List<Gate> gates) {
    static Feed of(TableContext context) {
      return new Feed(context.settings(), context.timeline(), context.extensions().in(Gate.class));
    }

    Arrivals arrivals(Ledger ledger) {
      return new Arrivals(
          this, ledger, timeline.periods(ledger), new HashMap<>(), new SenderFinder());
    }
  }

  /** Returns the table's periods up to the given one, or else all that have fully arrived. */
  static Arrivals asOf(TableContext context, Optional<PeriodId> last) {
    Arrivals all = Feed.of(context).arrivals(context.ledgers().open());
    return last.map(all::through).orElseGet(all::whole);
  }

  /** Returns the other extensions' reasons for readers to wait. */
  List<Hold> holds() {
    return feed.gates().stream().flatMap(gate -> gate.holds(settings(), ledger).stream()).toList();
  }

  /** Returns the senders that are missing, largest first. This needs no forecast. */
  List<MissingSender> missingSenders() {
    return new SenderHolds(this, CompletenessSettings.of(settings()).rule()).missing();
  }

  Senders senders() {
    return finder.apply(this);
  }

  /** Returns the arrivals as they would have been without the senders' outages. */
  Arrivals withoutOutages() {
    Map<PeriodId, Map<Long, Long>> corrected = senders().corrected();
    if (corrected.isEmpty()) {
      return this;
    }
    Map<PeriodId, Map<Long, Long>> rows = new HashMap<>(rowsByHour);
    rows.putAll(corrected);
    return new Arrivals(feed, ledger, periods, rows, any -> Senders.NONE);
  }

  /** Returns the same arrivals, as if the files' names showed no senders. */
  Arrivals withoutSenders() {
    return new Arrivals(feed, ledger, periods, rowsByHour, any -> Senders.NONE);
  }

  /** Returns the arrivals as if no later period had been loaded. */
  Arrivals through(PeriodId last) {
    return upTo(last, true);
  }

  /**
   * Returns the arrivals before any period that has arrived only in part. An estimate would mistake
   * that part for the whole period.
   */
  Arrivals whole() {
    return feed.gates().stream()
        .flatMap(gate -> gate.openPeriod(ledger).stream())
        .min(Comparator.naturalOrder())
        .map(this::before)
        .orElse(this);
  }

  /** Returns the arrivals as if neither this period nor a later one had been loaded. */
  Arrivals before(PeriodId first) {
    return upTo(first, false);
  }

  TableSettings settings() {
    return feed.settings();
  }

  boolean isEmpty() {
    return periods.isEmpty();
  }

  PeriodId oldest() {
    return periods.get(0).processTime();
  }

  PeriodId newest() {
    return periods.get(periods.size() - 1).processTime();
  }

  /** Returns text that changes with anything on which the estimates depend. */
  String fingerprint() {
    return List.of(
            ledger.position(Instant.EPOCH),
            oldest(),
            newest(),
            grain(),
            horizon(),
            periodSeconds(),
            source().nameZone(),
            source().filePattern(),
            CompletenessSettings.of(settings()).rule(),
            settings().name(),
            settings().watermarkDelay(),
            CompletenessSettings.of(settings()).horizon().isPresent())
        .toString();
  }

  Grain grain() {
    return ledger.binding().map(Entry.Bound::grain).or(settings()::grain).orElse(Grain.HOUR);
  }

  Rhythm rhythm() {
    return grain() == Grain.HOUR ? Rhythm.OF_HOURS : Rhythm.OF_DAYS;
  }

  int horizon() {
    return CompletenessSettings.of(settings()).horizon(grain());
  }

  Optional<Instant> watermark() {
    return Watermark.after(periods, settings().watermarkDelay());
  }

  /** Returns whether an hour's rows come in one lump, which shows nothing of how they arrive. */
  boolean periodsAreLongerThanGrain() {
    return periodSeconds() > grain().seconds();
  }

  long periodSeconds() {
    return source().period().minutes() * 60L;
  }

  /**
   * Returns the period's start in epoch seconds. Daily periods at day grain ignore daylight saving
   * time, which could otherwise shift them by a whole lag.
   */
  long start(PeriodId period) {
    ZonedDateTime start = period.start().atZone(source().nameZone());
    return source().period().equals(PeriodLength.DAY) && grain() == Grain.DAY
        ? period
            .start()
            .toEpochSecond(start.getZone().getRules().getStandardOffset(start.toInstant()))
        : start.toEpochSecond();
  }

  long step(long seconds) {
    return Math.floorDiv(seconds, grain().seconds());
  }

  /** Returns the step in which the period starts. */
  long step(PeriodId period) {
    return step(start(period));
  }

  long step(EventHour hour) {
    return grain().index(hour.start());
  }

  /** Returns the steps of these hours. */
  RangeSet<Long> steps(Stream<EventHour> hours) {
    return TreeRangeSet.create(
        hours.map(this::step).map(step -> Range.closedOpen(step, step + 1)).toList());
  }

  /** Lists the hours of a bounded set of steps, oldest first. */
  Stream<EventHour> hours(RangeSet<Long> steps) {
    return steps.asRanges().stream()
        .flatMap(range -> ContiguousSet.create(range, DiscreteDomain.longs()).stream())
        .map(grain()::hourAt);
  }

  /**
   * Returns the step in which the period ends: the last event hour that its rows can really have.
   */
  long lastHour(PeriodId period) {
    return step(source().period().end(period, source().nameZone()).getEpochSecond() - 1);
  }

  /** Returns the event hours that have one of these periods in their horizon. */
  Range<Long> hoursNear(PeriodRange range) {
    return Range.closedOpen(step(range.first()) - horizon(), lastHour(range.last()) + 1);
  }

  /** Returns the periods that start at the given time or later, and the one before them. */
  List<PeriodSummary> since(long seconds) {
    int first = Math.max(periods.size() - 1, 0);
    while (first > 0 && start(periods.get(first).processTime()) >= seconds) {
      first--;
    }
    return periods.subList(first, periods.size());
  }

  List<PeriodRange> gaps(List<PeriodSummary> among) {
    return feed.timeline().gaps(among);
  }

  /** Returns a loaded period's row counts, keyed by the step of their event hour. */
  Map<Long, Long> rows(PeriodId period) {
    return rowsByHour.computeIfAbsent(
        period,
        key -> {
          Grain grain = grain();
          Map<Long, Long> byStep = new HashMap<>();
          ledger.forEachArrival(period, (start, rows) -> byStep.put(grain.index(start), rows));
          return byStep;
        });
  }

  private SourceSettings source() {
    return settings().source();
  }

  private Arrivals upTo(PeriodId end, boolean inclusive) {
    int found = Collections.binarySearch(Lists.transform(periods, PeriodSummary::processTime), end);
    int count = found < 0 ? -found - 1 : found + (inclusive ? 1 : 0);
    return new Arrivals(feed, ledger, periods.subList(0, count), rowsByHour, finder);
  }
}
