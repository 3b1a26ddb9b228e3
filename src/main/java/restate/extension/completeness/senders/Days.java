package restate.extension.completeness.senders;

import com.google.common.primitives.Ints;
import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Finds the periods that are alike in a feed's daily and weekly rhythm. Periods are indexes. */
final class Days {
  /** The fewest periods whose median is taken as usual. */
  static final int FEWEST_ALIKE = 3;

  private static final int DAY = 86_400;

  /** The periods' starts, in seconds on the clock of their names. */
  private final long[] starts;

  private final DayOfWeek[] weekdays;
  private final int[][] sameTime;

  Days(List<Delivery> deliveries) {
    List<LocalDateTime> times = deliveries.stream().map(one -> one.period().start()).toList();
    this.starts = times.stream().mapToLong(time -> time.toEpochSecond(ZoneOffset.UTC)).toArray();
    this.weekdays = times.stream().map(LocalDateTime::getDayOfWeek).toArray(DayOfWeek[]::new);
    this.sameTime = new int[starts.length][];
    Map<Integer, List<Integer>> byTime =
        IntStream.range(0, starts.length)
            .boxed()
            .collect(Collectors.groupingBy(at -> Math.floorMod(starts[at], DAY)));
    for (List<Integer> periods : byTime.values()) {
      int[] all = Ints.toArray(periods);
      periods.forEach(period -> sameTime[period] = all);
    }
  }

  /** Returns the periods that have this one's time of day and pass the test, oldest first. */
  int[] sameTime(int period, IntPredicate test) {
    int[] found = new int[sameTime[period].length];
    int count = 0;
    for (int other : sameTime[period]) {
      if (test.test(other)) {
        found[count++] = other;
      }
    }
    return Arrays.copyOf(found, count);
  }

  /**
   * Returns those of {@link #sameTime} that are on the same kind of day, or all if those are few.
   */
  int[] alike(int period, IntPredicate test) {
    int[] close = sameTime(period, other -> isSameKind(period, other) && test.test(other));
    return close.length >= FEWEST_ALIKE ? close : sameTime(period, test);
  }

  /** Returns true if both periods are on working days, or both on a weekend. */
  boolean isSameKind(int period, int other) {
    return isWeekend(period) == isWeekend(other);
  }

  boolean isSameWeekday(int period, int other) {
    return weekdays[period] == weekdays[other];
  }

  /**
   * Returns the period that is to {@code other} as {@code earlier} is to {@code period}, or a
   * negative number if there is none.
   */
  int counterpart(int earlier, int period, int other) {
    return Arrays.binarySearch(starts, starts[other] - (starts[period] - starts[earlier]));
  }

  /** Returns true if the periods' times of day are at most two hours apart. */
  boolean isAboutSameTime(int period, int other) {
    int apart = Math.floorMod(starts[period] - starts[other], DAY);
    return Math.min(apart, DAY - apart) <= DAY / 12;
  }

  /** Returns true if the second period starts less than a day after the first. */
  boolean isWithinADay(int first, int second) {
    return starts[second] - starts[first] < DAY;
  }

  private boolean isWeekend(int period) {
    return weekdays[period] == DayOfWeek.SATURDAY || weekdays[period] == DayOfWeek.SUNDAY;
  }
}
