package restate.extension.completeness;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;

/** Estimates event hours as of the newest period. At least one period must be loaded. */
final class Estimator {
  /** How many hours are fitted besides those in the horizon. A week lets old patterns fade. */
  private static final int SETTLED_HOURS = 168;

  private final Arrivals arrivals;
  private final Triangle triangle;
  private final Optional<ChainLadder> ladder;
  private final RangeSet<Long> nearGaps = TreeRangeSet.create();

  /** Creates an estimator for the recent hours. */
  Estimator(Arrivals arrivals) {
    this(arrivals, Long.MAX_VALUE);
  }

  /** Creates an estimator that also covers older hours, from {@code oldest} on. */
  Estimator(Arrivals arrivals, long oldest) {
    long from = Math.min(oldest, firstFitted(arrivals));
    this.arrivals = arrivals;
    this.triangle = Triangle.upToNewest(arrivals, from);
    this.ladder = fit(arrivals, triangle);
    arrivals
        .gaps(arrivals.since((from + triangle.firstLag()) * arrivals.grain().seconds()))
        .stream()
        .map(arrivals::hoursNear)
        .forEach(
            near ->
                nearGaps.add(
                    Range.closedOpen(
                        near.lowerEndpoint(), near.upperEndpoint() - triangle.firstLag())));
  }

  static long firstFitted(Arrivals arrivals) {
    return arrivals.lastHour(arrivals.newest()) - arrivals.horizon() - SETTLED_HOURS;
  }

  static Optional<ChainLadder> fit(Arrivals arrivals, Triangle triangle) {
    return arrivals.periodsAreLongerThanGrain()
        ? Optional.empty()
        : ChainLadder.of(triangle, firstFitted(arrivals));
  }

  Estimate of(long hour) {
    EventHour name = arrivals.grain().hourAt(hour);
    long lag = arrivals.step(arrivals.start(arrivals.newest())) - hour;
    long rows = triangle.rows(hour);
    boolean early =
        hour * arrivals.grain().seconds() < arrivals.start(arrivals.periods().get(0).processTime());
    Estimate.Unknown unknown = whyUnknown(hour);
    if (unknown != null) {
      return new Estimate(name, lag, rows, null, null, null, null, unknown, early);
    }
    ChainLadder.Forecast forecast = ladder.orElseThrow().forecast(rows, triangle.age(hour));
    return new Estimate(
        name,
        lag,
        rows,
        forecast.expected(),
        forecast.low(),
        forecast.high(),
        (double) rows / forecast.expected(),
        null,
        early);
  }

  private Estimate.@Nullable Unknown whyUnknown(long hour) {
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
