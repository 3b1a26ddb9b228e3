package restate.extension.completeness;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.PeriodSummary;
import restate.model.PeriodRange;

/** The rows of each event hour, from some hour on, by the lag at which they came. */
final class Triangle {
  /** A row that is further ahead of its period than this has a wrong clock, whatever the zone. */
  private static final int FURTHEST_AHEAD = 48;

  /** A negative lag with less than this share of the rows is put down to wrong clocks. */
  private static final double MATERIAL = 0.01;

  private static final int LONGEST_HORIZON = 2_000;

  private final Arrivals arrivals;
  private final long shift;
  private final int firstLag;
  private final Map<Long, long[]> cumulative = new HashMap<>();
  private final NavigableMap<Long, Long> totals = new TreeMap<>();
  private final RangeSet<Long> unloaded = TreeRangeSet.create();

  private interface Cells {
    void accept(long hour, long lag, long rows);
  }

  /** Periods are put that many seconds later before they are cut to steps. */
  private Triangle(Arrivals arrivals, long fromHour, long shift) {
    this.arrivals = arrivals;
    this.shift = shift;
    int horizon = arrivals.horizon();
    if (horizon < 1 || horizon > LONGEST_HORIZON) {
      throw new Failure(
          ErrorCode.CONFIG,
          "completeness.horizon must be from 1 to "
              + Wording.count(LONGEST_HORIZON, arrivals.grain().toString())
              + ". Correct it, or leave it out.");
    }
    List<PeriodSummary> periods =
        arrivals.since((fromHour - FURTHEST_AHEAD) * arrivals.grain().seconds());
    this.firstLag = firstMaterialLag(periods);
    forEach(
        periods,
        (hour, lag, rows) -> {
          if (hour >= fromHour) {
            totals.merge(hour, rows, Long::sum);
            if (lag <= horizon) {
              cumulative
                      .computeIfAbsent(hour, key -> new long[horizon - firstLag + 1])[
                      (int) Math.max(lag - firstLag, 0)] +=
                  rows;
            }
          }
        });
    cumulative.values().forEach(row -> Arrays.parallelPrefix(row, Long::sum));
    long length = arrivals.periodSeconds();
    unloaded.add(Range.atMost(step(arrivals.start(periods.get(0).processTime()) - length)));
    unloaded.add(Range.atLeast(step(arrivals.start(arrivals.newest()) + length)));
    for (PeriodRange gap : arrivals.gaps(periods)) {
      unloaded.add(
          Range.closed(step(arrivals.start(gap.first())), step(arrivals.start(gap.last()))));
    }
  }

  /** By lag as it is defined. There must be a period. */
  static Triangle of(Arrivals arrivals, long fromHour) {
    return new Triangle(arrivals, fromHour, 0);
  }

  /**
   * With steps that end where the newest period does. When it ends part of the way through an hour,
   * the older hours are so compared at the same age as the recent ones.
   */
  static Triangle upToNewest(Arrivals arrivals, long fromHour) {
    int step = arrivals.grain().seconds();
    long end = arrivals.start(arrivals.newest()) + arrivals.periodSeconds();
    return new Triangle(
        arrivals, fromHour, arrivals.periodSeconds() < step ? Math.floorMod(-end, step) : 0);
  }

  /** Zero or less. Rows that came earlier still are counted here. */
  int firstLag() {
    return firstLag;
  }

  int horizon() {
    return arrivals.horizon();
  }

  /** The lag that the hour has reached. */
  long age(long hour) {
    return step(arrivals.start(arrivals.newest())) - hour;
  }

  /** Those that have rows. */
  NavigableSet<Long> hours() {
    return totals.navigableKeySet();
  }

  /** However late they came. */
  long rows(long hour) {
    return totals.getOrDefault(hour, 0L);
  }

  /** Those that had come by that lag, which is within the horizon. */
  long rows(long hour, int lag) {
    long[] row = cumulative.get(hour);
    return row == null || lag < firstLag ? 0 : row[lag - firstLag];
  }

  boolean isLoaded(long hour, int lag) {
    return !unloaded.contains(hour + lag);
  }

  /**
   * The greatest lag up to which the hour's periods were all loaded. Below the first if none is.
   */
  int wholeUpTo(long hour) {
    long missing = unloaded.subRangeSet(Range.atLeast(hour + firstLag)).span().lowerEndpoint();
    return (int) Math.min(missing - hour - 1, horizon());
  }

  private int firstMaterialLag(List<PeriodSummary> periods) {
    long[] ahead = new long[FURTHEST_AHEAD + 1];
    forEach(
        periods,
        (hour, lag, rows) -> ahead[lag < 0 && lag >= -FURTHEST_AHEAD ? (int) -lag : 0] += rows);
    long all = LongStream.of(ahead).sum();
    return -IntStream.rangeClosed(1, FURTHEST_AHEAD)
        .filter(lead -> ahead[lead] > MATERIAL * all)
        .max()
        .orElse(0);
  }

  private void forEach(List<PeriodSummary> periods, Cells cells) {
    for (PeriodSummary period : periods) {
      long step = step(arrivals.start(period.processTime()));
      arrivals
          .rows(period.processTime())
          .forEach((hour, rows) -> cells.accept(hour, step - hour, rows));
    }
  }

  private long step(long seconds) {
    return arrivals.step(seconds + shift);
  }
}
