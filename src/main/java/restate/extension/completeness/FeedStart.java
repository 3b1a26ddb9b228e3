package restate.extension.completeness;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import restate.ledger.PeriodSummary;
import restate.model.PeriodId;

/** Finds where a table's hours begin: earlier ones had rows in periods that were never loaded. */
final class FeedStart {
  private FeedStart() {}

  /**
   * Returns the first event hour that lacks nothing worth waiting for from the time before the
   * first period. At least one period must be loaded.
   */
  static long firstHour(Arrivals arrivals) {
    List<PeriodSummary> periods = arrivals.periods();
    PeriodId first = periods.get(0).processTime();
    NavigableMap<Long, Long> rows = new TreeMap<>(arrivals.rows(first));
    long before = arrivals.step(arrivals.start(first) - arrivals.periodSeconds());
    long hour = arrivals.step(arrivals.start(first) - 1) + 1;
    Lateness later = new Lateness(arrivals, periods.subList(1, periods.size()), Long.MAX_VALUE);
    if (isBacklog(arrivals, rows, before, later)) {
      // A row that lies far before all others has a wrong clock.
      for (long earlier : rows.headMap(hour, false).descendingKeySet()) {
        hour = hour - earlier <= arrivals.horizon() ? earlier : hour;
      }
      return hour;
    }
    Lateness lateness = later.isEmpty() ? new Lateness(arrivals, periods, Long.MAX_VALUE) : later;
    long earliest = Math.min(rows.isEmpty() ? hour : rows.firstKey(), arrivals.step(first));
    while (hour > earliest
        && 1 - lateness.shareAt(before - (hour - 1)).orElse(0) >= HourRule.USUAL_SHARE) {
      hour--;
    }
    return hour;
  }

  /**
   * Returns whether the first period brought the feed's history with it: most of its rows are older
   * than those that an ordinary period has.
   */
  private static boolean isBacklog(
      Arrivals arrivals, NavigableMap<Long, Long> rows, long before, Lateness later) {
    long old = 0;
    long all = 0;
    for (Map.Entry<Long, Long> hour : rows.entrySet()) {
      long lag = before - hour.getKey();
      boolean overdue =
          later.isEmpty()
              ? lag >= arrivals.horizon()
              : later.shareAt(lag).orElse(0) >= HourRule.USUAL_SHARE;
      old += overdue ? hour.getValue() : 0;
      all += hour.getValue();
    }
    return 2 * old > all;
  }
}
