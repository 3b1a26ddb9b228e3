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
  private static final List<Double> FORGETTING = List.of(0.1, 0.5);
  private static final double FORGETTING_WITH_TREND = 0.3;

  /** An hour's own rows get half the weight once this share of them has arrived. */
  private static final List<Double> HALF_WEIGHT_AT =
      List.of(0.0, 0.3, 1.0, Double.POSITIVE_INFINITY);

  private final List<double[]> toCome = new ArrayList<>();
  private final double[][] arrived;
  private final int[] hoursByColumn;

  /** Forecasts from the rows up to the cut-off, and from no later ones. */
  Candidates(CountGrid grid, long cutOff) {
    Window window = new Window(grid, cutOff);
    WeightedLadder settled = new WeightedLadder(window, grid.rhythm().halfLife(), true);
    // This one distrusts no hour, and so is the first to follow a lasting change.
    WeightedLadder recent = new WeightedLadder(window, grid.rhythm().shortest() / 3.0, false);
    DelayModel detailed = new DelayModel(window, settled, true);
    List<ArrivalShares> models =
        List.of(
            new DelayModel(window, settled, false),
            detailed,
            new DriftingDelay(window, detailed),
            new DelayModel(window, recent, false));
    hoursByColumn = window.hoursByColumn();
    arrived = new double[grid.columns()][grid.columns()];
    for (ArrivalShares model : models) {
      add(window, model);
      for (int age = 0; age < arrived.length; age++) {
        for (int column = age; column < arrived.length; column++) {
          arrived[age][column] += model.share(cutOff - age, column + 1) / models.size();
        }
      }
    }
  }

  /** Returns how many columns had been seen in an hour with rows. */
  int knownColumns() {
    return hoursByColumn.length;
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

  /** Returns the standard deviation of the candidates around their blend, between square roots. */
  double disagreement(double[] weights, int age) {
    double blend = Math.sqrt(toCome(weights, age));
    double sum = 0;
    for (int candidate = 0; candidate < weights.length; candidate++) {
      sum += weights[candidate] * Math.pow(Math.sqrt(toCome(candidate, age)) - blend, 2);
    }
    return Math.sqrt(sum);
  }

  /**
   * Returns the factor by which a short history widens the error of a forecast for the columns
   * before this one. A share that was measured in n hours adds 1/n to the variance of its rows.
   */
  double doubt(int age, int columns) {
    double due = 0;
    double added = 0;
    for (int column = age + 1; column < columns; column++) {
      double share = arrived[age][column] - arrived[age][column - 1];
      due += share;
      added += share / hoursByColumn[column];
    }
    return due > 1e-9 ? Math.sqrt(1 + added / due) : 1;
  }

  /**
   * Returns the share by which an hour may still grow at lags that have never been seen. If the
   * share of rows that are later than a lag falls as one over that lag, then as many come after the
   * known lags as in their second half. Only those within the grid count.
   */
  double unseenShare() {
    double inSecondHalf = 1 - arrived[0][(knownColumns() - 1) / 2];
    return inSecondHalf * (1 - (double) knownColumns() / arrived.length);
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
    priors.add(prior.sizesWithTrend(FORGETTING_WITH_TREND));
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
