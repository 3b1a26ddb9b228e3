package restate.extension.completeness.forecast;

import java.util.Arrays;

/**
 * What size each hour could be expected to have before any of its own rows came. As in the Cape Cod
 * method, it is the rows of earlier hours divided by the shares of them that have arrived. Those
 * hours fade with age, and are corrected for their time of day and week.
 */
final class VolumePrior {
  /**
   * An hour that is under this share of its prior is taken for an outage, for one cycle at most.
   */
  private static final double OUTAGE = 0.25;

  /** In the search for a rhythm, no hour counts as more than this many times its neighbours. */
  private static final double HIGHEST_PEAK = 3;

  private final Rhythm rhythm;
  private final double[] rows;
  private final double[] shares;
  private final double[] season;

  /** Takes each hour's rows so far, and the share of its final size that they should be. */
  VolumePrior(Rhythm rhythm, double[] rows, double[] shares) {
    this.rhythm = rhythm;
    this.rows = rows;
    this.shares = shares;
    this.season = new double[rows.length];
    Arrays.fill(season, 1);
    rhythm.cycles().forEach(this::learn);
  }

  /**
   * Returns each hour's prior. With each step, the earlier hours lose this share of their weight.
   */
  double[] sizes(double forgetting) {
    double[] priors = new double[rows.length];
    double volume = 0;
    double exposure = 0;
    int passedOver = 0;
    for (int at = 0; at < rows.length; at++) {
      priors[at] =
          exposure > 0
              ? volume / exposure * season[at]
              : shares[at] > 0 ? rows[at] / shares[at] : 0;
      boolean low = rows[at] < OUTAGE * priors[at] * shares[at];
      passedOver = low ? passedOver + 1 : 0;
      if (shares[at] > 0 && (!low || passedOver > rhythm.shortest())) {
        volume = (1 - forgetting) * volume + rows[at];
        exposure = (1 - forgetting) * exposure + shares[at] * season[at];
      }
    }
    return priors;
  }

  /**
   * Returns priors that go on growing or shrinking, as in Brown's double smoothing: a quick average
   * is ahead of a slow one by a known number of steps, and their ratio gives the growth in each
   * step.
   */
  double[] sizesWithTrend(double forgetting) {
    double[] quick = sizes(forgetting);
    double[] slow = sizes(forgetting / 2);
    Arrays.setAll(
        quick,
        at -> slow[at] > 0 ? quick[at] * Math.min(quick[at] / slow[at], HIGHEST_PEAK) : quick[at]);
    return quick;
  }

  /** Compares each hour with the mean of the cycle around it. */
  private void learn(int cycle) {
    double[] volume = new double[rows.length + 1];
    double[] exposure = new double[rows.length + 1];
    for (int at = 0; at < rows.length; at++) {
      volume[at + 1] = volume[at] + (shares[at] > 0 ? rows[at] : 0);
      exposure[at + 1] = exposure[at] + shares[at] * season[at];
    }
    Credibility classes = new Credibility(cycle);
    double fading = Math.pow(0.5, 1 / (2 * rhythm.halfLife()));
    double fade = 1;
    for (int at = rows.length - 1; at >= 0; at--, fade *= fading) {
      int from = Math.max(Math.min(at - cycle / 2, rows.length - cycle), 0);
      int to = Math.min(from + cycle, rows.length);
      if (volume[to] > volume[from] && shares[at] > 0) {
        double level = (volume[to] - volume[from]) / (exposure[to] - exposure[from]);
        double weight = shares[at] * fade;
        classes.add(
            at,
            weight * Math.min(rows[at] / shares[at] / season[at] / level, HIGHEST_PEAK),
            weight);
      }
    }
    double[] factors = classes.factors();
    Arrays.setAll(season, at -> season[at] * Math.max(factors[at % cycle], 1e-3));
  }
}
