package restate.extension.completeness;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import restate.extension.completeness.forecast.CountGrid;
import restate.extension.completeness.forecast.Nowcast;
import restate.extension.completeness.forecast.Rhythm;
import restate.ledger.PeriodSummary;
import restate.model.PeriodRange;

/**
 * The development triangle: the row counts of each event hour, from a given hour on, by the lag at
 * which the rows arrived.
 */
final class Triangle {
  /** A row more than this many steps ahead of its period has a wrong clock, in any time zone. */
  private static final int FURTHEST_AHEAD = 48;

  /** A negative lag with less than this share of the rows is attributed to wrong clocks. */
  private static final double MATERIAL = 0.01;

  /** Later lags are left to the plain ladder, so that the time does not grow with the horizon. */
  static final int LAST_MODELLED_LAG = 48;

  private final Arrivals arrivals;
  private final long fromHour;
  private final long shift;
  private final int firstLag;
  private final Map<Long, long[]> cumulative = new HashMap<>();
  private final NavigableMap<Long, Long> totals = new TreeMap<>();
  private final RangeSet<Long> unloaded = TreeRangeSet.create();

  private interface Cells {
    void accept(long hour, long lag, long rows);
  }

  /**
   * Builds the triangle. Periods are moved {@code shift} seconds later, then truncated to steps.
   */
  private Triangle(Arrivals arrivals, long fromHour, long shift) {
    this.arrivals = arrivals;
    this.fromHour = fromHour;
    this.shift = shift;
    int horizon = arrivals.horizon();
    CompletenessSettings.checkHorizon(horizon, arrivals.grain());
    List<PeriodSummary> periods =
        arrivals.since((fromHour - FURTHEST_AHEAD) * arrivals.grain().seconds());
    this.firstLag = firstMaterialLag(periods);
    forEach(
        periods,
        (hour, lag, rows) -> {
          if (hour >= fromHour) {
            totals.merge(hour, rows, Long::sum);
            if (lag <= horizon) {
              long[] row =
                  cumulative.computeIfAbsent(hour, key -> new long[horizon - firstLag + 1]);
              row[(int) Math.max(lag - firstLag, 0)] += rows;
            }
          }
        });
    for (long[] row : cumulative.values()) {
      for (int at = 1; at < row.length; at++) {
        row[at] += row[at - 1];
      }
    }
    long length = arrivals.periodSeconds();
    unloaded.add(Range.atMost(step(arrivals.start(periods.get(0).processTime()) - length)));
    unloaded.add(Range.atLeast(step(arrivals.start(arrivals.newest()) + length)));
    for (PeriodRange gap : arrivals.gaps(periods)) {
      unloaded.add(
          Range.closed(step(arrivals.start(gap.first())), step(arrivals.start(gap.last()))));
    }
  }

  /** Returns the triangle with the usual definition of lag. At least one period must be loaded. */
  static Triangle of(Arrivals arrivals, long fromHour) {
    return new Triangle(arrivals, fromHour, 0);
  }

  /**
   * Returns a triangle whose steps end where the newest period ends. If that is partway through an
   * hour, older hours are then compared at the same age as the recent ones.
   */
  static Triangle upToNewest(Arrivals arrivals, long fromHour) {
    int step = arrivals.grain().seconds();
    long end = arrivals.start(arrivals.newest()) + arrivals.periodSeconds();
    return new Triangle(
        arrivals, fromHour, arrivals.periodSeconds() < step ? Math.floorMod(-end, step) : 0);
  }

  /** Returns the triangle of the same hours with the usual definition of lag. */
  Triangle unshifted() {
    return shift == 0 ? this : of(arrivals, fromHour);
  }

  /**
   * Returns the first lag, which is zero or negative. Rows with a smaller lag are counted in it.
   */
  int firstLag() {
    return firstLag;
  }

  int horizon() {
    return arrivals.horizon();
  }

  int lastModelledLag() {
    return Math.min(horizon(), LAST_MODELLED_LAG);
  }

  /** Returns the newest hours and their first lags, as the nowcast takes them. */
  CountGrid grid() {
    Rhythm rhythm = arrivals.rhythm();
    int columns = lastModelledLag() - firstLag + 1;
    long now = age(0) - firstLag;
    long first = now - Nowcast.REPLAYS - columns - rhythm.history();
    List<double[]> rows = new ArrayList<>();
    List<Integer> loaded = new ArrayList<>();
    for (long hour = first; hour <= now; hour++) {
      long[] sofar = cumulative.get(hour);
      double[] came = new double[columns];
      for (int column = 0; sofar != null && column < columns; column++) {
        came[column] = (double) (sofar[column] - (column == 0 ? 0 : sofar[column - 1]));
      }
      rows.add(came);
      loaded.add(Math.max(Math.min(wholeUpTo(hour) - firstLag + 1, columns), 0));
    }
    return new CountGrid(first, rows, loaded, now, rhythm);
  }

  /** Returns the lag that the hour has reached. */
  long age(long hour) {
    return step(arrivals.start(arrivals.newest())) - hour;
  }

  /** Returns the event hours that have rows. */
  NavigableSet<Long> hours() {
    return totals.navigableKeySet();
  }

  /** Returns the hour's row count, however late the rows arrived. */
  long rows(long hour) {
    return totals.getOrDefault(hour, 0L);
  }

  /**
   * Returns how many of the hour's rows had arrived by the lag, which must be within the horizon.
   */
  long rows(long hour, int lag) {
    long[] row = cumulative.get(hour);
    return row == null || lag < firstLag ? 0 : row[lag - firstLag];
  }

  /** Returns how many of the hour's rows arrived at the lag, which must be within the horizon. */
  long newRows(long hour, int lag) {
    return rows(hour, lag) - rows(hour, lag - 1);
  }

  boolean isLoaded(long hour, int lag) {
    return !unloaded.contains(hour + lag);
  }

  /**
   * Returns the greatest lag up to which all of the hour's periods were loaded, or a value below
   * the first lag if there is none.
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
