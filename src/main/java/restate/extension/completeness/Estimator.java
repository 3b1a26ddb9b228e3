package restate.extension.completeness;

import com.google.common.base.Suppliers;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.DoubleFunction;
import java.util.function.LongToDoubleFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import restate.extension.completeness.forecast.Nowcast;
import restate.extension.completeness.senders.Senders;
import restate.model.EventHour;

/**
 * Estimates event hours as of the newest period. At least one period must be loaded. The models see
 * the feed as it would have been without its senders' outages.
 */
final class Estimator {
  /** How many hours are fitted besides those in the horizon. A week lets old patterns fade. */
  private static final int SETTLED_HOURS = 168;

  private final Arrivals arrivals;
  private final Senders senders;
  private final Triangle triangle;
  private final Optional<ChainLadder> ladder;
  private final RangeSet<Long> nearGaps = TreeRangeSet.create();
  private final Supplier<Nowcast> nowcast;
  private final Supplier<Lateness> lateness;
  private final Supplier<UsualVolume> usual;

  /** Creates an estimator for the recent hours. */
  Estimator(Arrivals arrivals) {
    this(arrivals, Long.MAX_VALUE, new Nowcast.Fits());
  }

  /** Creates an estimator that also covers older hours, from {@code oldest} on. */
  Estimator(Arrivals actual, long oldest, Nowcast.Fits fits) {
    Arrivals arrivals = actual.withoutOutages();
    this.senders = actual.senders();
    long from = Math.min(oldest - UsualVolume.reach(arrivals.rhythm()), firstNeeded(arrivals));
    this.arrivals = arrivals;
    this.triangle = Triangle.upToNewest(arrivals, from);
    this.ladder = fit(arrivals, triangle);
    this.nowcast = Suppliers.memoize(() -> new Nowcast(triangle.grid(), fits));
    this.lateness = Suppliers.memoize(() -> Lateness.recent(arrivals));
    this.usual =
        Suppliers.memoize(() -> new UsualVolume(triangle, arrivals.rhythm(), shareAtLag()));
    long since = (from + triangle.firstLag()) * arrivals.grain().seconds();
    Supplier<Reach> reach = Suppliers.memoize(() -> Reach.of(arrivals, Reach.THIN_TAIL));
    arrivals.gaps(arrivals.since(since)).forEach(gap -> nearGaps.add(reach.get().of(gap)));
  }

  /** Returns the oldest hour that an estimate of the recent hours looks at. */
  static long firstNeeded(Arrivals arrivals) {
    int lags = Math.max(arrivals.horizon(), Triangle.LAST_MODELLED_LAG);
    int before =
        Math.max(
            Nowcast.REPLAYS + UsualVolume.reach(arrivals.rhythm()) + lags,
            arrivals.horizon() + SETTLED_HOURS);
    return arrivals.lastHour(arrivals.newest()) - before;
  }

  static Optional<ChainLadder> fit(Arrivals arrivals, Triangle triangle) {
    long from = arrivals.lastHour(arrivals.newest()) - arrivals.horizon() - SETTLED_HOURS;
    return arrivals.periodsAreLongerThanGrain() ? Optional.empty() : ChainLadder.of(triangle, from);
  }

  Triangle triangle() {
    return triangle;
  }

  Estimate of(long hour) {
    EventHour name = arrivals.grain().hourAt(hour);
    long lag = arrivals.step(arrivals.newest()) - hour;
    long rows = triangle.rows(hour) - senders.awaited(hour);
    boolean early = isEarly(hour);
    Estimate.Unknown unknown = whyUnknown(hour);
    Long size = null;
    boolean low = isLow(hour);
    if (knowsUsual()) {
      OptionalDouble found = usual.get().of(hour);
      size = found.isPresent() ? Long.valueOf(Math.round(found.getAsDouble())) : null;
    }
    if (unknown != null) {
      return new Estimate(name, lag, rows, null, null, null, null, unknown, early, size, low);
    }
    ChainLadder.Forecast forecast = allowForSenders(hour, forecast(hour));
    long expected = forecast.expected();
    double complete = (double) rows / expected;
    return new Estimate(
        name,
        lag,
        rows,
        expected,
        forecast.low(),
        forecast.high(),
        complete,
        null,
        early,
        size,
        low);
  }

  /** Returns true if the hour has far fewer rows than usual. This needs no forecast. */
  boolean isLow(long hour) {
    // A missing period explains missing rows by itself, and holds up readers in its own name.
    return knowsUsual()
        && !nearGaps.contains(hour)
        && !isEarly(hour)
        && usual.get().isLow(hour, senders.givenUp(hour));
  }

  /** Returns the rows that the hour lacks, if the newest period was cut short by an outage. */
  double shortfall(long hour) {
    return ladder.isEmpty() || nearGaps.contains(hour) || isEarly(hour)
        ? 0
        : Math.max(usual.get().shortfall(hour) - senders.givenUp(hour), 0);
  }

  private boolean knowsUsual() {
    return ladder.isPresent() || arrivals.periodsAreLongerThanGrain();
  }

  private boolean isEarly(long hour) {
    return hour * arrivals.grain().seconds() < arrivals.start(arrivals.oldest());
  }

  /**
   * Returns the share of an hour's rows that has arrived. Where the estimate is missing, and for
   * the lags that it has not seen, the lateness of the periods' rows stands in.
   */
  double shareArrived(long hour, Estimate estimate) {
    long age = triangle.age(hour);
    Double complete = estimate.complete();
    long seen = complete == null ? age : Math.max(age, ladder.orElseThrow().lastLag());
    double notLater = lateness.get().shareAt(seen).orElse(1);
    // The horizon exists to end the wait for a thin tail.
    boolean thinTail = seen >= arrivals.horizon() && notLater >= HourRule.USUAL_SHARE;
    return Objects.requireNonNullElse(complete, 1.0) * (thinTail ? 1 : notLater);
  }

  /** Returns the plain chain ladder's forecast for an hour that has an estimate. */
  ChainLadder.Forecast plainForecast(long hour) {
    return ladder.orElseThrow().forecast(triangle.rows(hour), triangle.age(hour));
  }

  private LongToDoubleFunction shareAtLag() {
    return ladder.isPresent()
        ? ArrivalCurve.of(triangle, ladder.get())::share
        : lag -> lateness.get().shareAt(lag).orElse(0);
  }

  /**
   * Widens the range, since the missing senders may send more than is awaited, or nothing at all.
   */
  private ChainLadder.Forecast allowForSenders(long hour, ChainLadder.Forecast whole) {
    long all = triangle.rows(hour);
    long rows = all - senders.awaited(hour);
    return new ChainLadder.Forecast(
        whole.expected(),
        Math.round(whole.low() * ((double) rows / all)),
        whole.high() + Math.round(senders.doubt(hour) * ((double) whole.high() / all)));
  }

  private ChainLadder.Forecast forecast(long hour) {
    int last = triangle.lastModelledLag();
    Optional<Nowcast.ToCome> toCome =
        triangle.age(hour) < last ? nowcast.get().of(hour) : Optional.empty();
    if (toCome.isEmpty()) {
      return plainForecast(hour);
    }
    DoubleFunction<ChainLadder.Forecast> withTail =
        more -> ladder.orElseThrow().forecast(triangle.rows(hour) + Math.round(more), last);
    long expected = withTail.apply(toCome.get().expected()).expected();
    return new ChainLadder.Forecast(
        expected,
        Math.min(expected, withTail.apply(toCome.get().low()).low()),
        Math.max(expected, withTail.apply(toCome.get().high()).high()));
  }

  Estimate.@Nullable Unknown whyUnknown(long hour) {
    if (arrivals.periodsAreLongerThanGrain()) {
      return Estimate.Unknown.LONG_PERIODS;
    }
    if (nearGaps.contains(hour)) {
      return Estimate.Unknown.GAP;
    }
    if (ladder.isEmpty()) {
      return Estimate.Unknown.LITTLE_HISTORY;
    }
    if (triangle.rows(hour) == 0) {
      return Estimate.Unknown.NO_ROWS;
    }
    return ladder.get().share(triangle.age(hour)) == 0 ? Estimate.Unknown.TOO_EARLY : null;
  }
}
