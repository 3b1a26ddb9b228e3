package restate.extension.completeness.senders;

import com.google.common.math.Stats;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** One sender's records in each period, and what is usual for it. Periods are indexes. */
final class Attendance {
  /** A sender is expected once it has come in this many periods. */
  static final int FEWEST_PERIODS = 10;

  private static final int RECENT = 12;

  private final String name;
  private final long[] records;
  private final long[] totals;
  private final Totals rows;
  private final Days days;
  private final int[] present;
  private final Map<Integer, Double> growths = new HashMap<>();

  /**
   * The periods between {@code seen} and {@code to}, in which the sender has no records.
   *
   * @param due those of them in which it has seldom been absent on other days. There is at least
   *     one.
   */
  record Absence(Attendance sender, int seen, int to, BitSet due) {
    int from() {
      return due.nextSetBit(0);
    }

    /** Returns true if the sender has come back. */
    boolean hasEnded() {
      return to <= sender.last();
    }

    /** Returns for how many periods the sender had been known. */
    int age() {
      return seen + 1 - sender.first();
    }

    double lastShare() {
      return sender.share(seen);
    }
  }

  /** The time between two periods in which it was seen, after so many appearances. */
  private record Gap(int appearances, int seen, int next) {}

  /** The totals are the records of all senders in each period. */
  Attendance(String name, long[] records, long[] totals, Totals rows, Days days) {
    this.name = name;
    this.records = records;
    this.totals = totals;
    this.rows = rows;
    this.days = days;
    this.present = IntStream.range(0, records.length).filter(this::isPresent).toArray();
  }

  String name() {
    return name;
  }

  /** Returns false for the files that have no sender. */
  boolean isNamed() {
    return !name.isEmpty();
  }

  boolean isPresent(int period) {
    return records[period] > 0;
  }

  int first() {
    return present[0];
  }

  int last() {
    return present[present.length - 1];
  }

  int appearances() {
    return present.length;
  }

  /** Returns its share of the period's records. */
  double share(int period) {
    return (double) records[period] / totals[period];
  }

  /** Returns the share that it would have had without the other senders' outages. */
  private double fairShare(int period) {
    return share(period) * rows.arrivedShare(period);
  }

  /**
   * Returns the absences that are against the sender's habit. Absences that follow closely on one
   * another are judged together, by the time before them, so that a failing sender stays expected.
   *
   * @param fewest in how many periods it must have come before its first absence counts
   */
  List<Absence> unusualAbsences(int fewest) {
    List<Absence> unusual = new ArrayList<>();
    List<Gap> gaps = gaps();
    BitSet habitual = habitual(gaps);
    int count = 0;
    int appearancesThen = 0;
    boolean wasRegular = false;
    for (Gap gap : gaps) {
      BitSet due = duePeriods(gap.seen(), gap.next(), habitual);
      if (due.isEmpty()) {
        continue;
      }
      if (gap.appearances() - appearancesThen >= (count == 0 ? fewest : FEWEST_PERIODS)) {
        wasRegular = 20 * count <= gap.appearances();
      }
      if (wasRegular) {
        unusual.add(new Absence(this, gap.seen(), gap.next(), due));
      }
      appearancesThen = gap.appearances();
      if (8 * count++ > Math.max(present.length, FEWEST_PERIODS)) {
        return List.of();
      }
    }
    return unusual;
  }

  /**
   * Returns the share that it usually has of such a period, judged by those before {@code from}.
   */
  double usualShare(int period, int from) {
    double alike = shareOfAlike(period, from);
    double growth = growths.computeIfAbsent(from, this::growth);
    return Double.isNaN(alike) ? medianShare(recent(from)) : Math.min(alike * growth, 1);
  }

  /** Returns by what share its records stray from the usual, beside the other senders'. */
  double noise(int from) {
    double[] shares = Arrays.stream(recent(from)).mapToDouble(this::fairShare).toArray();
    double[] steps =
        IntStream.range(1, shares.length)
            .mapToDouble(at -> logOdds(shares[at]) - logOdds(shares[at - 1]))
            .filter(Double::isFinite)
            .toArray();
    return steps.length == 0 ? 1 : Robust.deviation(steps, 0) / Math.sqrt(2);
  }

  /** Returns the standard deviation of its records before {@code from}, over their mean. */
  double unevenness(int from) {
    Stats counts = Stats.of(Arrays.stream(recent(from)).mapToLong(period -> records[period]));
    return counts.populationStandardDeviation() / counts.mean();
  }

  private static double logOdds(double share) {
    return Math.log(share / (1 - share));
  }

  /** Returns its recent shares over those of the days before. */
  private double growth(int from) {
    double[] ratios =
        Arrays.stream(recent(from))
            .mapToDouble(period -> fairShare(period) / shareOfAlike(period, period))
            .filter(Double::isFinite)
            .toArray();
    return ratios.length < Days.FEWEST_ALIKE ? 1 : Robust.median(ratios);
  }

  private List<Gap> gaps() {
    List<Gap> gaps = new ArrayList<>();
    for (int index = 0; index < present.length; index++) {
      int next = index + 1 < present.length ? present[index + 1] : records.length;
      if (next > present[index] + 1) {
        gaps.add(new Gap(index + 1, present[index], next));
      }
    }
    return gaps;
  }

  /**
   * Returns the periods of the gaps that begin and end at about the same times of day as another.
   */
  private BitSet habitual(List<Gap> gaps) {
    BitSet habitual = new BitSet();
    for (Gap gap : gaps) {
      if (gaps.stream().anyMatch(other -> other.seen() != gap.seen() && areAlike(gap, other))) {
        habitual.set(gap.seen() + 1, gap.next());
      }
    }
    return habitual;
  }

  private boolean areAlike(Gap one, Gap other) {
    boolean goesOn = Math.max(one.next(), other.next()) == records.length;
    return days.isAboutSameTime(one.seen(), other.seen())
        && (goesOn || days.isAboutSameTime(one.next(), other.next()));
  }

  private BitSet duePeriods(int seen, int next, BitSet habitual) {
    BitSet due = new BitSet();
    due.set(seen + 1, next);
    for (int at = seen + 1; at < next && !habitual.isEmpty(); at++) {
      int period = at;
      int[] others =
          days.sameTime(
              period,
              other -> isPresent(other) || (habitual.get(other) && (other < seen || other > next)));
      if (isOftenAbsent(others, other -> true, others.length > 2 ? 2 : 1)
          || isOftenAbsent(others, other -> days.isSameKind(period, other), 2)
          || isOftenAbsent(others, other -> days.isSameWeekday(period, other), 2)) {
        due.clear(period);
      }
    }
    return due;
  }

  private int[] recent(int from) {
    int found = Arrays.binarySearch(present, from);
    int end = found < 0 ? -found - 1 : found;
    return Arrays.copyOfRange(present, Math.max(end - RECENT, 0), end);
  }

  private double shareOfAlike(int period, int from) {
    int[] alike = days.alike(period, other -> other < from && isPresent(other));
    return alike.length < 2 ? Double.NaN : medianShare(alike);
  }

  private double medianShare(int[] periods) {
    return Robust.median(Arrays.stream(periods).mapToDouble(this::fairShare).toArray());
  }

  private boolean isOftenAbsent(int[] periods, IntPredicate counts, int fewest) {
    int all = 0;
    int absent = 0;
    for (int period : periods) {
      if (counts.test(period)) {
        all++;
        absent += isPresent(period) ? 0 : 1;
      }
    }
    return absent >= fewest && 4 * absent >= all;
  }
}
