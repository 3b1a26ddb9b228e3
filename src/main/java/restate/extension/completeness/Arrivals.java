package restate.extension.completeness;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.config.TableSettings;
import restate.extension.Extensions;
import restate.extension.Gate;
import restate.extension.Hold;
import restate.extension.TableContext;
import restate.extension.completeness.forecast.Rhythm;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Watermark;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.PeriodLength;
import restate.model.PeriodRange;

/**
 * The loaded periods and the event hours, placed on one time axis. A step on that axis is an hour,
 * or a day with {@code grain: day}, counted from the epoch.
 */
final class Arrivals {
  private final Ledger ledger;

  private final Extensions extensions;
  private final TableSettings settings;
  private final List<PeriodSummary> periods;
  private final Map<PeriodId, Map<Long, Long>> rowsByHour;

  private Arrivals(
      Ledger ledger,
      TableSettings settings,
      Extensions extensions,
      List<PeriodSummary> periods,
      Map<PeriodId, Map<Long, Long>> rowsByHour) {
    this.ledger = ledger;
    this.extensions = extensions;
    this.settings = settings;
    this.periods = periods;
    this.rowsByHour = rowsByHour;
  }

  static Arrivals of(TableContext context, Ledger ledger) {
    return new Arrivals(
        ledger,
        context.settings(),
        context.extensions(),
        context.timeline().periods(ledger),
        new HashMap<>());
  }

  /** Returns the table's periods up to the given one, or else all that have fully arrived. */
  static Arrivals asOf(TableContext context, Optional<PeriodId> last) {
    Arrivals all = of(context, context.ledgers().open());
    return last.map(all::through).orElseGet(all::whole);
  }

  /** Returns the other extensions' reasons for readers to wait. */
  List<Hold> holds() {
    return extensions.collect(Gate.class, gate -> gate.holds(settings, ledger));
  }

  /** Returns the arrivals as if no later period had been loaded. */
  Arrivals through(PeriodId last) {
    int found =
        Collections.binarySearch(Lists.transform(periods, PeriodSummary::processTime), last);
    return new Arrivals(
        ledger,
        settings,
        extensions,
        periods.subList(0, found < 0 ? -found - 1 : found + 1),
        rowsByHour);
  }

  /**
   * Returns the arrivals before any period that has arrived only in part. An estimate would mistake
   * that part for the whole period.
   */
  Arrivals whole() {
    return extensions.in(Gate.class).stream()
        .flatMap(gate -> gate.openPeriod(ledger).stream())
        .min(Comparator.naturalOrder())
        .map(this::before)
        .orElse(this);
  }

  /** Returns the arrivals as if neither this period nor a later one had been loaded. */
  Arrivals before(PeriodId first) {
    return new Arrivals(
        ledger,
        settings,
        extensions,
        periods.stream().filter(period -> period.processTime().compareTo(first) < 0).toList(),
        rowsByHour);
  }

  Ledger ledger() {
    return ledger;
  }

  TableSettings settings() {
    return settings;
  }

  /** Returns the loaded periods, oldest first. */
  List<PeriodSummary> periods() {
    return periods;
  }

  PeriodId newest() {
    return periods.get(periods.size() - 1).processTime();
  }

  /** Returns text that changes with anything on which the estimates of the hours depend. */
  String fingerprint() {
    return List.of(
            ledger.position(Instant.EPOCH),
            periods.get(0).processTime(),
            newest(),
            grain(),
            horizon(),
            periodSeconds(),
            settings.source().nameZone())
        .toString();
  }

  Grain grain() {
    return ledger.binding().map(Entry.Bound::grain).or(settings::grain).orElse(Grain.HOUR);
  }

  Rhythm rhythm() {
    return grain() == Grain.HOUR ? Rhythm.OF_HOURS : Rhythm.OF_DAYS;
  }

  int horizon() {
    return CompletenessSettings.of(settings).horizon(grain());
  }

  Optional<Instant> watermark() {
    return Watermark.after(periods, settings.watermarkDelay());
  }

  /** Returns whether an hour's rows come in one lump, which shows nothing of how they arrive. */
  boolean periodsAreLongerThanGrain() {
    return periodSeconds() > grain().seconds();
  }

  long periodSeconds() {
    return settings.source().period().minutes() * 60L;
  }

  /**
   * Returns the period's start in epoch seconds. Daily periods at day grain ignore daylight saving
   * time, which could otherwise shift them by a whole lag.
   */
  long start(PeriodId period) {
    ZonedDateTime start = period.start().atZone(settings.source().nameZone());
    return settings.source().period().equals(PeriodLength.DAY) && grain() == Grain.DAY
        ? period
            .start()
            .toEpochSecond(start.getZone().getRules().getStandardOffset(start.toInstant()))
        : start.toEpochSecond();
  }

  long step(long seconds) {
    return Math.floorDiv(seconds, grain().seconds());
  }

  /**
   * Returns the step in which the period ends: the last event hour that its rows can really have.
   */
  long lastHour(PeriodId period) {
    return step(
        settings.source().period().end(period, settings.source().nameZone()).getEpochSecond() - 1);
  }

  /** Returns the event hours that have one of these periods in their horizon. */
  Range<Long> hoursNear(PeriodRange range) {
    return Range.closedOpen(step(start(range.first())) - horizon(), lastHour(range.last()) + 1);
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
    return settings
        .source()
        .period()
        .missing(Lists.transform(among, PeriodSummary::processTime), settings.source().nameZone());
  }

  /** Returns a loaded period's row counts, keyed by the step of their event hour. */
  Map<Long, Long> rows(PeriodId period) {
    return rowsByHour.computeIfAbsent(
        period,
        key ->
            ledger.period(period).current().orElseThrow().hours().entrySet().stream()
                .collect(toMap(hour -> grain().index(hour.getKey().start()), Map.Entry::getValue)));
  }
}
