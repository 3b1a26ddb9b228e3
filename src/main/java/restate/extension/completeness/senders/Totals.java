package restate.extension.completeness.senders;

import com.google.common.primitives.Doubles;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The periods' totals of rows or of files, and what they say of a sender's absence. */
final class Totals {
  /** How many periods before an absence give the level with which it is compared. */
  private static final int BEFORE = 3;

  private static final int MOST_TRIALS = 36;
  private static final int FEWEST_TRIALS = 6;

  /** No total is taken to be known better than this, as a share. */
  private static final double LEAST_SPREAD = 0.005;

  /** Nor is it known better than this many rows or files, since those come whole. */
  private static final double ROUNDING = 0.25;

  /** The degrees of freedom of the errors' t distribution, since totals do jump now and then. */
  private static final double FREEDOM = 4;

  private final Days days;
  private final long[] actual;

  private final double[] logs;

  /** The same logarithms, with what the outages that are known so far left out. */
  private final double[] restored;

  private final BitSet distrusted = new BitSet();

  /** The periods in which an outage began or ended, whose true totals are unknown. */
  private final BitSet edges = new BitSet();

  private final Map<List<Integer>, Double> errors = new HashMap<>();

  Totals(long[] actual, Days days) {
    this.days = days;
    this.actual = actual;
    this.logs = Arrays.stream(actual).mapToDouble(Math::log1p).toArray();
    this.restored = logs.clone();
  }

  /**
   * Puts back what an outage since {@code from} left out, but no more than makes the total usual.
   * Later periods are then compared with the true level.
   */
  void restore(int period, int from, double lost) {
    double back = Doubles.constrainToRange(shortfall(period, from), 0, lost);
    restored[period] = Math.log(Math.exp(restored[period]) + back);
  }

  /**
   * Keeps the periods from an outage's start to its sender's return from passing for the rhythm.
   */
  void distrust(int first, int last) {
    distrusted.set(first, last + 1);
    edges.set(first);
    edges.set(last);
  }

  long actual(int period) {
    return actual[period];
  }

  /** Returns the share of the period's total that the known outages have left. */
  double arrivedShare(int period) {
    return Math.exp(logs[period] - restored[period]);
  }

  /** Returns the total that such a period usually has, judged by those before {@code from}. */
  double usual(int period, int from) {
    return Math.max(Math.expm1(restored[period] - surprise(period, from)), 0);
  }

  /** Returns by how much the total is under the usual, beyond what the known outages explain. */
  double shortfall(int period, int from) {
    return usual(period, from) - Math.expm1(restored[period]);
  }

  /**
   * Returns the logarithm of how much likelier the period's total is if so much of it is lost, than
   * if nothing has been since {@code from}. It is near zero where the totals are too uneven to
   * tell.
   */
  double evidenceOfLoss(int period, int from, double lost) {
    // Errors grow with the distance, and one spread serves for several distances.
    int distance = 2 * Integer.highestOneBit(period - from) - 1;
    double[] trials =
        IntStream.range(Math.max(from - MOST_TRIALS, distance + BEFORE), from)
            .filter(trial -> !edges.get(trial))
            .mapToDouble(
                trial ->
                    errors.computeIfAbsent(
                        List.of(trial, distance), any -> surprise(trial, trial - distance)))
            .toArray();
    if (trials.length < FEWEST_TRIALS || edges.get(period)) {
      return 0;
    }
    double usual = usual(period, from);
    double spread =
        Doubles.max(Robust.deviation(trials, 0) * usual, LEAST_SPREAD * usual, ROUNDING);
    double found = usual - Math.expm1(restored[period]);
    return logLikelihood((found - lost) / spread) - logLikelihood(found / spread);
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
    double[] found = new double[BEFORE];
    int count = 0;
    for (int earlier = edges.previousClearBit(from - 1);
        earlier >= 0 && count < BEFORE;
        earlier = edges.previousClearBit(earlier - 1)) {
      double[] moves = moves(earlier, period, others, true);
      moves = moves.length > 0 ? moves : moves(earlier, period, others, false);
      found[count++] =
          restored[period] - restored[earlier] - (moves.length > 0 ? Robust.median(moves) : 0);
    }
    return count == 0 ? 0 : Robust.median(Arrays.copyOf(found, count));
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
