package restate.extension.completeness;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import restate.error.Wording;

/**
 * The plain chain-ladder model of how an hour's row count grows from each lag to the next, with
 * Mack's standard error of its forecast.
 *
 * <p>The growth factor at a lag is the ratio of two sums over the hours that are fully loaded up to
 * that lag. The error has two parts: process variance ({@code chance}) and the estimation error of
 * the factor ({@code doubt}). Mack assumes that lags are independent. They are not when collection
 * runs early or late, so their covariance is added.
 */
final class ChainLadder {
  static final int FEWEST_HOURS = 12;

  /** The normal quantile that leaves 5% on each side. */
  private static final double Z = 1.6448536;

  /** Caps the correlation, so that a covariance from few hours cannot cancel the variance. */
  private static final double MOST_CORRELATION = 0.8;

  private final int firstLag;
  private final int lastLag;
  private final int usableHours;
  private final double[] share;

  /** The variance of a final count U, seen from a lag, is {@code U * chance + U * U * doubt}. */
  private final double[] chance;

  private final double[] doubt;

  /** The forecast of a final count, with its 90% range. */
  record Forecast(long expected, long low, long high) {
    /** Formats the range, unless it is a single number. */
    String text(String separator) {
      return low == high ? "" : Wording.number(low) + separator + Wording.number(high);
    }
  }

  /** One hour's row counts at a lag, at the next lag, and at its last fully loaded lag. */
  private record Growth(long before, long after, long latest, int latestLag) {}

  private ChainLadder(Triangle triangle, Map<Long, Integer> wholeUpTo) {
    firstLag = triangle.firstLag();
    lastLag = Collections.max(wholeUpTo.values());
    usableHours = wholeUpTo.size();
    share = new double[lastLag - firstLag + 1];
    chance = new double[share.length];
    doubt = new double[share.length];
    share[share.length - 1] = 1;
    for (int lag = lastLag - 1; lag >= firstLag; lag--) {
      List<Growth> seen = new ArrayList<>();
      for (Map.Entry<Long, Integer> hour : wholeUpTo.entrySet()) {
        if (hour.getValue() > lag && triangle.rows(hour.getKey(), lag + 1) > 0) {
          seen.add(
              new Growth(
                  triangle.rows(hour.getKey(), lag),
                  triangle.rows(hour.getKey(), lag + 1),
                  triangle.rows(hour.getKey(), hour.getValue()),
                  hour.getValue()));
        }
      }
      fit(lag - firstLag, seen);
    }
  }

  /** Fits the hours from {@code fromHour} on. Returns empty if fewer than 12 can be used. */
  static Optional<ChainLadder> of(Triangle triangle, long fromHour) {
    Map<Long, Integer> wholeUpTo = new TreeMap<>();
    for (long hour : triangle.hours().tailSet(fromHour)) {
      int lag = triangle.wholeUpTo(hour);
      if (lag >= triangle.firstLag() && triangle.rows(hour, lag) > 0) {
        wholeUpTo.put(hour, lag);
      }
    }
    return wholeUpTo.size() < FEWEST_HOURS
        ? Optional.empty()
        : Optional.of(new ChainLadder(triangle, wholeUpTo));
  }

  int firstLag() {
    return firstLag;
  }

  /** Returns the greatest lag that has been observed. Later lags are assumed to add no rows. */
  int lastLag() {
    return lastLag;
  }

  /** Returns the share of an hour's final count that has arrived by the given lag. */
  double share(long lag) {
    return lag < firstLag ? 0 : share[(int) Math.min(lag, lastLag) - firstLag];
  }

  /** Forecasts an hour's final count. The hour must have rows, and the lag a share above zero. */
  Forecast forecast(long rows, long lag) {
    int at = (int) Math.min(lag, lastLag) - firstLag;
    double total = rows / share[at];
    double toCome = total - rows;
    if (toCome <= 0) {
      return new Forecast(rows, rows, rows);
    }
    // The number of rows still to come is modelled as log-normal, since it cannot be negative.
    double spread =
        Math.log1p((total * chance[at] + total * total * doubt[at]) / (toCome * toCome));
    double middle = Math.log(toCome) - spread / 2;
    // Apply the first-order correction towards Student's t, as the variance rests on few hours.
    double reach = Z * (1 + (Z * Z + 1) / (4 * (usableHours - 2))) * Math.sqrt(spread);
    long expected = Math.round(total);
    return new Forecast(
        expected,
        Math.min(expected, Math.round(rows + Math.exp(middle - reach))),
        Math.max(expected, Math.round(rows + Math.exp(middle + reach))));
  }

  private void fit(int at, List<Growth> seen) {
    double before = seen.stream().mapToLong(Growth::before).sum();
    double after = seen.stream().mapToLong(Growth::after).sum();
    share[at] = seen.isEmpty() ? share[at + 1] : share[at + 1] * before / after;
    chance[at] = chance[at + 1];
    doubt[at] = doubt[at + 1];
    if (before == 0 || share[at] == 0) {
      return;
    }
    double factor = after / before;
    // One hour gives no sample variance, so its rows are assumed to arrive independently.
    double variance =
        seen.size() == 1
            ? factor * (factor - 1)
            : seen.stream()
                    .mapToDouble(
                        g -> Math.pow(g.after() - factor * g.before(), 2) / Math.max(g.before(), 1))
                    .sum()
                / (seen.size() - 1);
    double own = variance / (factor * factor) / share[at];
    double bound = MOST_CORRELATION * Math.sqrt(own * chance[at + 1]);
    double covariance =
        seen.stream().mapToDouble(growth -> jointSurprise(growth, at)).average().orElseThrow();
    chance[at] += own + 2 * Math.max(-bound, Math.min(bound, covariance));
    doubt[at] += variance / (factor * factor) / before;
  }

  /**
   * Returns one hour's covariance term, per row: how far this lag moved its expected count, times
   * how far the later lags moved it.
   */
  private double jointSurprise(Growth growth, int at) {
    double before = growth.before() / share[at];
    double after = growth.after() / share[at + 1];
    return (after - before)
        * (growth.latest() / share(growth.latestLag()) - after)
        / (Math.max(growth.before(), 1) / share[at]);
  }
}
