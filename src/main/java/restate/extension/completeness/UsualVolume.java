package restate.extension.completeness;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.LongPredicate;
import java.util.function.LongToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import restate.extension.completeness.forecast.Rhythm;

/** Compares each hour with the hours like it, to find those whose producer was down. */
final class UsualVolume {
  private static final int FEWEST_ALIKE = 3;
  private static final int MOST_ALIKE = 7;

  /** An earlier hour counts once this share of it should have arrived. */
  private static final double SETTLED = 0.5;

  /** How many standard deviations of a Poisson count an hour must lie below the usual. */
  private static final double DEVIATIONS = 3;

  /** The same, in the spread of the feed's own hours, which is known less well. */
  private static final double SPREADS = 4;

  /** A feed with this many other dips nearby comes in bursts, and one more dip means nothing. */
  private static final int DIPS_OF_BURSTS = 4;

  private final Triangle triangle;
  private final Rhythm rhythm;
  private final LongToDoubleFunction shareAtLag;
  private final Map<Long, OptionalDouble> known = new HashMap<>();
  private final Map<Long, Double> sizes = new HashMap<>();

  UsualVolume(Triangle triangle, Rhythm rhythm, LongToDoubleFunction shareAtLag) {
    this.triangle = triangle;
    this.rhythm = rhythm;
    this.shareAtLag = shareAtLag;
  }

  /** Returns how many steps on either side of an hour may decide whether it is low. */
  static int reach(Rhythm rhythm) {
    return rhythm.history() + nearby(rhythm);
  }

  /**
   * Returns the median final size of the same hour in the weeks before, or else in the days before,
   * or else of the hours just before.
   */
  OptionalDouble of(long hour) {
    return known.computeIfAbsent(hour, this::medianOfAlike);
  }

  /**
   * Returns true if the hour has under half of the rows that are usual by its lag, and neither
   * chance, nor the feed's own unevenness, nor its rhythm explains that.
   *
   * @param excused rows that are missing for a known reason
   */
  boolean isLow(long hour, double excused) {
    double share = shareAtLag.applyAsDouble(triangle.age(hour));
    double due = of(hour).orElse(0) * share;
    double rows = triangle.rows(hour) + excused;
    if (!fallsShort(rows, due)) {
      return false;
    }
    OptionalDouble spread = spread(hour);
    double bound = spread.isPresent() ? Math.exp(-SPREADS * spread.getAsDouble()) : 0.25;
    return rows + 1 < due * bound
        && fallsShort(rows, counterpart(hour) * share)
        && otherDips(hour) < DIPS_OF_BURSTS;
  }

  /**
   * Returns how many rows the newest step failed to bring to the hour, going by how the hours
   * before it grew at the same lag. It is zero if chance or the feed's own unevenness explains
   * them.
   */
  double shortfall(long hour) {
    if (triangle.age(hour) > triangle.horizon() || triangle.age(hour) <= triangle.firstLag()) {
      return 0;
    }
    int lag = (int) triangle.age(hour);
    double[] growths =
        LongStream.range(hour - nearby(rhythm), hour)
            .filter(earlier -> triangle.wholeUpTo(earlier) >= lag)
            .mapToDouble(
                earlier ->
                    (double) triangle.newRows(earlier, lag) / triangle.rows(earlier, lag - 1))
            .filter(Double::isFinite)
            .toArray();
    if (growths.length < ChainLadder.FEWEST_HOURS) {
      return 0;
    }
    double usual = Quantiles.median().compute(growths);
    double due = usual * triangle.rows(hour, lag - 1);
    long rows = triangle.newRows(hour, lag);
    if (due - rows <= DEVIATIONS * Math.sqrt(due)) {
      return 0;
    }
    double spread =
        deviation(DoubleStream.of(growths).map(one -> Math.abs(Math.log(one / usual))).toArray());
    return rows < due * Math.exp(-DEVIATIONS * spread) ? due - rows : 0;
  }

  private OptionalDouble medianOfAlike(long hour) {
    for (int stride : Iterables.concat(Lists.reverse(rhythm.cycles()), List.of(1))) {
      int count = Math.min(rhythm.history() / stride, stride == 1 ? rhythm.shortest() : MOST_ALIKE);
      double[] alike = sizes(LongStream.rangeClosed(1, count).map(back -> hour - back * stride));
      if (alike.length >= FEWEST_ALIKE) {
        return OptionalDouble.of(Quantiles.median().compute(alike));
      }
    }
    return OptionalDouble.empty();
  }

  /** Returns the sizes that are known among these hours, smallest first. */
  private double[] sizes(LongStream hours) {
    return hours.mapToDouble(this::size).filter(Double::isFinite).sorted().toArray();
  }

  private static boolean fallsShort(double rows, double due) {
    return rows < due / 2 && due - rows > DEVIATIONS * Math.sqrt(due);
  }

  private static int nearby(Rhythm rhythm) {
    return 2 * rhythm.shortest();
  }

  /**
   * Returns the lower median size of the same hour in other weeks, or else on other days, later
   * ones included. So a table's first night or weekend counts as usual once there has been a
   * second. With neither, it returns the size of the last hour that was no sudden dip.
   */
  private double counterpart(long hour) {
    for (int stride : Lists.reverse(rhythm.cycles())) {
      double[] alike =
          sizes(
              LongStream.rangeClosed(-FEWEST_ALIKE, FEWEST_ALIKE)
                  .filter(away -> away != 0)
                  .map(away -> hour + away * stride));
      if (alike.length > 0) {
        return alike[(alike.length - 1) / 2];
      }
    }
    double level = 0;
    for (long earlier = hour - rhythm.shortest(); earlier < hour; earlier++) {
      double size = size(earlier);
      level = Double.isNaN(size) || fallsShort(size, level) ? level : size;
    }
    return level;
  }

  /** Counts the runs of short hours nearby, other than the hour's own. */
  private long otherDips(long hour) {
    LongPredicate dips =
        other ->
            other == hour
                || (fallsShort(size(other), of(other).orElse(0))
                    && fallsShort(size(other), counterpart(other)));
    long first = hour - nearby(rhythm);
    return LongStream.rangeClosed(first, hour + nearby(rhythm))
            .filter(other -> dips.test(other) && (other == first || !dips.test(other - 1)))
            .count()
        - 1;
  }

  /**
   * Returns the standard deviation of the logarithm of size over usual, robustly. While the hour is
   * filling, the hours before are taken as they were at its age.
   */
  private OptionalDouble spread(long hour) {
    int lag = (int) Math.min(triangle.age(hour), triangle.horizon());
    double share = shareAtLag.applyAsDouble(lag);
    // A long outage must not pass for unevenness.
    long began = hour;
    while (fallsShort(size(began - 1), of(began - 1).orElse(0))) {
      began--;
    }
    LongToDoubleFunction rows =
        earlier ->
            share < HourRule.USUAL_SHARE ? triangle.rows(earlier, lag) : size(earlier) * share;
    double[] distances =
        LongStream.range(began - nearby(rhythm), began)
            .filter(earlier -> triangle.wholeUpTo(earlier) >= lag && of(earlier).orElse(0) > 0)
            .mapToDouble(
                earlier ->
                    (rows.applyAsDouble(earlier) + 1) / (of(earlier).orElseThrow() * share + 1))
            .map(ratio -> Math.abs(Math.log(ratio)))
            .filter(Double::isFinite)
            .toArray();
    return distances.length < FEWEST_ALIKE
        ? OptionalDouble.empty()
        : OptionalDouble.of(deviation(distances));
  }

  /** Turns the median of these distances into the standard deviation of a normal distribution. */
  private static double deviation(double[] distances) {
    return 1.4826 * Quantiles.median().compute(distances);
  }

  /** Returns NaN for an hour that is too young, or some of whose periods are missing. */
  private double size(long hour) {
    return sizes.computeIfAbsent(
        hour,
        any -> {
          int lag = triangle.wholeUpTo(hour);
          double share = shareAtLag.applyAsDouble(Math.min(lag, triangle.age(hour)));
          return share < SETTLED || lag < triangle.firstLag()
              ? Double.NaN
              : triangle.rows(hour, lag) / share;
        });
  }
}
