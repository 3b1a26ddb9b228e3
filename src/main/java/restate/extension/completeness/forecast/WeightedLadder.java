package restate.extension.completeness.forecast;

import java.util.Arrays;

/**
 * A chain ladder in which old arrivals fade, and in which an hour whose rows came in a most unusual
 * order, as in an outage or a backfill, counts for little.
 */
final class WeightedLadder {
  /** An hour loses weight if it is this many times as far from the curve as the median hour. */
  private static final double OUTLYING = 4;

  /** The weight of an arrival, by the place of its hour plus its column. */
  final double[] fade;

  /** The weight of each hour. A cell's weight is the product of the two. */
  final double[] trust;

  private final Window window;
  private double[] arrived;

  WeightedLadder(Window window, double halfLife, boolean robust) {
    this.window = window;
    this.fade = new double[window.hours()];
    this.trust = new double[fade.length];
    Arrays.setAll(fade, at -> Math.pow(0.5, (fade.length - 1 - at) / halfLife));
    Arrays.fill(trust, 1);
    this.arrived = fit();
    for (int round = 0; robust && round < 2; round++) {
      distrustOutliers();
      arrived = fit();
    }
  }

  /** Returns the share of an hour's rows that has arrived with each column. */
  double[] arrived() {
    return arrived;
  }

  private double[] fit() {
    double[] before = new double[window.columns()];
    double[] after = new double[before.length];
    for (int at = 0; at < trust.length; at++) {
      double[] rows = window.rows[at];
      double total = rows[0];
      for (int column = 1; column < window.seen[at]; column++) {
        double weight = fade[at + column] * trust[at];
        before[column] += weight * total;
        total += rows[column];
        after[column] += weight * total;
      }
    }
    double[] shares = new double[before.length];
    shares[shares.length - 1] = 1;
    for (int column = shares.length - 1; column > 0; column--) {
      shares[column - 1] =
          after[column] > 0 ? shares[column] * (before[column] / after[column]) : shares[column];
    }
    return shares;
  }

  private void distrustOutliers() {
    double[] distances = new double[trust.length];
    WeightedValues usual = new WeightedValues();
    for (int at = 0; at < trust.length; at++) {
      int seen = window.seen[at];
      if (window.totals[at] > 0 && arrived[seen - 1] > 0) {
        double size = window.totals[at] / arrived[seen - 1];
        double sofar = 0;
        for (int column = 0; column < seen; column++) {
          sofar += window.rows[at][column];
          distances[at] += Math.abs(sofar - size * arrived[column]);
        }
        distances[at] /= window.totals[at];
        // An hour with few columns can hardly differ from the curve.
        usual.add(distances[at], seen > 2 ? fade[at + seen - 1] : 0);
      }
    }
    // The floor keeps a feed without any noise from distrusting every hour that differs at all.
    double limit = Math.max(OUTLYING * usual.quantile(0.5), 0.01);
    for (int at = 0; at < trust.length && usual.size() > 0; at++) {
      trust[at] = distances[at] <= limit ? 1 : limit * limit / (distances[at] * distances[at]);
    }
  }
}
