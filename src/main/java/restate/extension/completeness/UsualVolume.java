package restate.extension.completeness;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.LongToDoubleFunction;
import java.util.stream.LongStream;
import restate.extension.completeness.forecast.Rhythm;

/** Compares each hour with the hours like it, to find those whose producer was down. */
final class UsualVolume {
  private static final int FEWEST_ALIKE = 3;
  private static final int MOST_ALIKE = 7;

  /** An earlier hour counts once this share of it should have arrived. */
  private static final double SETTLED = 0.5;

  /** How many standard deviations an hour must lie below the usual. */
  private static final double DEVIATIONS = 3;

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

  /**
   * Returns how many steps before an hour may decide what is usual for it, and whether it is low.
   */
  static int reach(Rhythm rhythm) {
    return rhythm.history() + 2 * rhythm.cycles().get(0);
  }

  /**
   * Returns the median final size of the same hour in the weeks before, or else in the days before,
   * or else of the hours just before.
   */
  OptionalDouble of(long hour) {
    return known.computeIfAbsent(
        hour,
        any -> {
          for (int stride : Iterables.concat(Lists.reverse(rhythm.cycles()), List.of(1))) {
            double[] alike =
                LongStream.rangeClosed(
                        1,
                        Math.min(
                            rhythm.history() / stride,
                            stride == 1 ? rhythm.cycles().get(0) : MOST_ALIKE))
                    .mapToDouble(back -> size(hour - back * stride))
                    .filter(Double::isFinite)
                    .toArray();
            if (alike.length >= FEWEST_ALIKE) {
              return OptionalDouble.of(Quantiles.median().compute(alike));
            }
          }
          return OptionalDouble.empty();
        });
  }

  /**
   * Returns true if the hour has under a quarter of the rows that are usual by its lag, or under
   * half in a feed that is steady enough for that to stand out. Chance alone must not explain it.
   */
  boolean isLow(long hour) {
    double due = of(hour).orElse(0) * shareAtLag.applyAsDouble(triangle.age(hour));
    long rows = triangle.rows(hour);
    if (rows >= due / 2 || due - rows <= DEVIATIONS * Math.sqrt(due)) {
      return false;
    }
    return rows < due / 4 || rows < due * Math.exp(-DEVIATIONS * spread(hour));
  }

  /**
   * Returns the standard deviation of the logarithm of size over usual, robustly, for hours as old.
   */
  private double spread(long hour) {
    int lag = (int) Math.min(triangle.age(hour), triangle.horizon());
    double share = shareAtLag.applyAsDouble(lag);
    double[] distances =
        LongStream.rangeClosed(1, 2L * rhythm.cycles().get(0))
            .map(back -> hour - back)
            .filter(earlier -> triangle.wholeUpTo(earlier) >= lag && of(earlier).orElse(0) > 0)
            .mapToDouble(
                earlier ->
                    Math.abs(
                        Math.log(
                            (triangle.rows(earlier, lag) + 1)
                                / (of(earlier).orElseThrow() * share + 1))))
            .toArray();
    // This factor turns a median distance into the standard deviation of a normal distribution.
    return distances.length < FEWEST_ALIKE
        ? Double.POSITIVE_INFINITY
        : 1.4826 * Quantiles.median().compute(distances);
  }

  /** Returns NaN for an hour that is too young, or some of whose periods are missing. */
  private double size(long hour) {
    return sizes.computeIfAbsent(
        hour,
        any -> {
          int lag = triangle.wholeUpTo(hour);
          double share = shareAtLag.applyAsDouble(lag);
          return share < SETTLED ? Double.NaN : triangle.rows(hour, lag) / share;
        });
  }
}
