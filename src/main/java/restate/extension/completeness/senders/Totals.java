package restate.extension.completeness.senders;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The periods' totals, and what they say of a sender's absence. */
final class Totals {
  /** How many periods before an absence give the level with which it is compared. */
  private static final int BEFORE = 3;

  private static final int MOST_TRIALS = 36;
  private static final int FEWEST_TRIALS = 6;

  /** No total is taken to be known better than this, as a share. */
  private static final double LEAST_SPREAD = 0.005;

  /** The degrees of freedom of the errors' t distribution, since totals do jump now and then. */
  private static final double FREEDOM = 4;

  private final Days days;
  private final long[] rows;
  private final double[] logs;
  private final BitSet distrusted = new BitSet();
  private final Map<List<Integer>, Double> spreads = new HashMap<>();

  Totals(List<Delivery> deliveries, Days days) {
    this.days = days;
    this.rows = deliveries.stream().mapToLong(Delivery::rows).toArray();
    this.logs = Arrays.stream(rows).mapToDouble(Math::log1p).toArray();
  }

  /** Keeps the periods that an outage has touched from passing for the feed's rhythm. */
  void distrust(int first, int last) {
    distrusted.set(first, last + 1);
  }

  long rows(int period) {
    return rows[period];
  }

  /** Returns the rows that such a period usually has, judged by those before {@code from}. */
  double usualRows(int period, int from) {
    return Math.max(Math.expm1(logs[period] - surprise(period, from)), 0);
  }

  /**
   * Returns the logarithm of how much likelier the period's total is if nothing is lost, than if
   * this share has been lost since {@code from}. It is near zero where the totals are too uneven to
   * tell.
   */
  double evidenceOfNoLoss(int period, int from, double share) {
    // Errors grow with the distance, and one spread serves for several distances.
    int distance = period == from ? 0 : 2 * Integer.highestOneBit(period - from) - 1;
    double spread = spreads.computeIfAbsent(List.of(from, distance), any -> spread(from, distance));
    if (Double.isNaN(spread)) {
      return 0;
    }
    double found = surprise(period, from);
    double ifLost = Math.log(Math.max(1 - share, LEAST_SPREAD));
    return logLikelihood(found / spread) - logLikelihood((found - ifLost) / spread);
  }

  /** Returns how far off the totals were foretold at this distance, or NaN if that is unknown. */
  private double spread(int from, int distance) {
    double[] errors =
        IntStream.range(Math.max(from - MOST_TRIALS, distance + BEFORE), from)
            .mapToDouble(trial -> surprise(trial, trial - distance))
            .toArray();
    return errors.length < FEWEST_TRIALS
        ? Double.NaN
        : Math.max(Robust.deviation(errors, 0), LEAST_SPREAD);
  }

  private static double logLikelihood(double error) {
    return -(FREEDOM + 1) / 2 * Math.log1p(error * error / FREEDOM);
  }

  /**
   * Returns the logarithm of the period's total over what the periods before {@code from} foretell,
   * given how the total moved between the same times on earlier days.
   */
  private double surprise(int period, int from) {
    int[] others = days.alike(period, other -> other < from && !distrusted.get(other));
    double[] found = new double[Math.min(BEFORE, from)];
    for (int back = 0; back < found.length; back++) {
      int earlier = from - 1 - back;
      double[] moves = moves(earlier, period, others, true);
      moves = moves.length > 0 ? moves : moves(earlier, period, others, false);
      found[back] = logs[period] - logs[earlier] - (moves.length > 0 ? Robust.median(moves) : 0);
    }
    return Robust.median(found);
  }

  /** Returns how the total moved on the other periods' days, as it did from earlier to period. */
  private double[] moves(int earlier, int period, int[] others, boolean sameKindOfDay) {
    double[] moves = new double[others.length];
    int count = 0;
    for (int other : others) {
      int start = days.counterpart(earlier, period, other);
      if (start >= 0
          && !distrusted.get(start)
          && (!sameKindOfDay
              || (days.isSameKind(earlier, start) && days.isSameKind(period, other)))) {
        moves[count++] = logs[other] - logs[start];
      }
    }
    return Arrays.copyOf(moves, count);
  }
}
