package restate.extension.completeness.senders;

import com.google.common.math.Quantiles;
import java.util.Arrays;

/** Statistics that an outage or a backlog among the values does not move. */
final class Robust {
  /** Turns a median distance into the standard deviation of a normal distribution. */
  private static final double NORMAL = 1.4826;

  private Robust() {}

  static double median(double[] values) {
    return Quantiles.median().compute(values);
  }

  /** Returns the standard deviation of the values around this middle. */
  static double deviation(double[] values, double middle) {
    return NORMAL * median(Arrays.stream(values).map(value -> Math.abs(value - middle)).toArray());
  }
}
