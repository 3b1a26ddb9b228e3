package restate.extension.completeness.forecast;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What each candidate method forecasts at one cut-off. A candidate is a model of delay, a prior for
 * the hour's size, and a weight between the two: from the pure chain ladder, which multiplies up
 * the hour's own rows, to pure Bornhuetter-Ferguson, which takes the rows to come from the prior
 * alone.
 */
final class Candidates {
  private static final List<Double> FORGETTING = List.of(0.1, 0.3, 0.7);

  /** An hour's own rows get half the weight once this share of them has arrived. */
  private static final List<Double> HALF_WEIGHT_AT =
      List.of(0.0, 0.1, 0.3, 1.0, 3.0, Double.POSITIVE_INFINITY);

  private final List<double[]> toCome = new ArrayList<>();
  private final double[][] arrived;

  /** Forecasts from the rows up to the cut-off, with delays that were fitted at the given one. */
  Candidates(CountGrid grid, long cutOff, long delaysAsOf) {
    List<ArrivalShares> models = new ArrayList<>();
    Window fitted = new Window(grid, delaysAsOf);
    for (double halfLife : grid.rhythm().halfLives()) {
      WeightedLadder ladder = new WeightedLadder(fitted, halfLife, true);
      models.add(new DelayModel(fitted, ladder, false));
      DelayModel detailed = new DelayModel(fitted, ladder, true);
      models.add(detailed);
      models.add(new DriftingDelay(fitted, detailed));
    }
    // This one distrusts no hour, and so is the first to follow a lasting change.
    models.add(
        new DelayModel(
            fitted, new WeightedLadder(fitted, grid.rhythm().shortest() / 3.0, false), false));
    arrived = new double[grid.columns()][grid.columns()];
    Window window = cutOff == delaysAsOf ? fitted : new Window(grid, cutOff);
    for (ArrivalShares model : models) {
      add(window, model);
      for (int age = 0; age < arrived.length; age++) {
        for (int column = age; column < arrived.length; column++) {
          arrived[age][column] += model.share(cutOff - age, column + 1) / models.size();
        }
      }
    }
  }

  int count() {
    return toCome.size();
  }

  /** Returns one candidate's rows to come, for the hour that has reached this column. */
  double toCome(int candidate, int age) {
    return toCome.get(candidate)[age];
  }

  double toCome(double[] weights, int age) {
    double sum = 0;
    for (int candidate = 0; candidate < weights.length; candidate++) {
      sum += weights[candidate] * toCome(candidate, age);
    }
    return sum;
  }

  /** Returns the share of that hour's rows to come which was expected up to a later column. */
  double dueBy(int age, int column) {
    double open = 1 - arrived[age][age];
    return open < 1e-9 ? 1 : Math.min((arrived[age][column] - arrived[age][age]) / open, 1);
  }

  private void add(Window window, ArrivalShares model) {
    double[] rows = window.totals;
    double[] shares = new double[rows.length];
    Arrays.setAll(shares, at -> model.share(window.oldest + at, window.seen[at]));
    VolumePrior prior = new VolumePrior(window.rhythm, rows, shares);
    List<double[]> priors = new ArrayList<>(FORGETTING.stream().map(prior::sizes).toList());
    priors.add(prior.sizesWithTrend(FORGETTING.get(1)));
    for (double[] sizes : priors) {
      for (double half : HALF_WEIGHT_AT) {
        double[] byAge = new double[window.columns()];
        for (int age = 0; age < Math.min(byAge.length, rows.length); age++) {
          int at = rows.length - 1 - age;
          double share = shares[at];
          double own = share > 0 ? share / (share + half) : 0;
          byAge[age] =
              (1 - share) * ((own > 0 ? own * rows[at] / share : 0) + (1 - own) * sizes[at]);
        }
        toCome.add(byAge);
      }
      // Where the delay varies and the size does not, a slow start means that more is to come.
      double[] rest = new double[window.columns()];
      for (int age = 0; age < Math.min(rest.length, rows.length); age++) {
        int at = rows.length - 1 - age;
        rest[age] = (1 - shares[at]) * Math.max(sizes[at] + shares[at] * sizes[at] - rows[at], 0);
      }
      toCome.add(rest);
    }
  }
}
