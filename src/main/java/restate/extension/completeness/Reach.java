package restate.extension.completeness;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import restate.ledger.PeriodSummary;
import restate.model.PeriodRange;

/**
 * The event hours for which a period would have rows, judged by how far the rows of recent periods
 * lay behind and ahead of them. The farthest period is passed over, so one backlog does not count.
 * A young table has too few periods to tell, and there a period reaches over the whole horizon.
 *
 * @param behind the seconds from the end of the oldest such hour to the period's start
 * @param ahead the seconds from the period's start to the start of the newest such hour
 */
record Reach(Arrivals arrivals, long behind, long ahead) {
  /** The share of a period's rows that may be older than its reach. */
  static final double THIN_TAIL = 0.001;

  /** Rows beyond the horizon, or ahead of their period, have wrong clocks unless they are more. */
  private static final double WRONG_CLOCKS = 1 - HourRule.USUAL_SHARE;

  /** A period with less than this share of the next one's rows may have been cut short. */
  private static final double CUT_SHORT = 0.8;

  private static final int FEWEST_SAMPLED = 24;

  static Reach of(Arrivals arrivals, double thinTail) {
    long step = arrivals.grain().seconds();
    long horizon = (arrivals.horizon() - 1) * step;
    long history = arrivals.rhythm().history() * step;
    List<NavigableMap<Long, Long>> sample = sample(arrivals, history);
    boolean young =
        sample.size() < ChainLadder.FEWEST_HOURS
            || arrivals.step(arrivals.newest()) - arrivals.step(arrivals.oldest())
                < ChainLadder.FEWEST_HOURS;
    // Where periods are shorter than a step, the last of them starts nearly a step later.
    long wholeHorizon = horizon + Math.max(step - arrivals.periodSeconds(), 0);
    long behind = young ? wholeHorizon : Math.min(farthest(sample, thinTail, 1), wholeHorizon);
    if (CompletenessSettings.of(arrivals.settings()).horizon().isEmpty()) {
      behind = Math.max(behind, Math.min(farthest(sample, WRONG_CLOCKS, 1), history));
    }
    long ahead = Math.min(farthest(sample, WRONG_CLOCKS, -1) - step, wholeHorizon);
    return new Reach(arrivals, behind, ahead);
  }

  /** Returns the hours that these periods would fill, which always include their own. */
  Range<Long> of(PeriodRange periods) {
    return Range.closedOpen(
        Math.min(
            arrivals.step(arrivals.start(periods.first()) - behind - 1),
            arrivals.step(periods.first())),
        1
            + Math.max(
                arrivals.step(arrivals.start(periods.last()) + ahead),
                arrivals.lastHour(periods.last())));
  }

  /** Adds the hours of the period after the gap, if the outage seems to have ended within that. */
  Range<Long> ofGap(PeriodRange gap) {
    List<PeriodSummary> all = arrivals.periods();
    List<PeriodSummary> after =
        all.subList(arrivals.through(gap.last()).periods().size(), all.size());
    boolean isCutShort = after.size() > 1 && after.get(0).rows() < CUT_SHORT * after.get(1).rows();
    return of(isCutShort ? new PeriodRange(gap.first(), after.get(0).processTime()) : gap);
  }

  /**
   * Returns each recent period's rows, by the seconds from the end of their hour to its start. The
   * first period is left out, since it may have brought the feed's history.
   */
  private static List<NavigableMap<Long, Long>> sample(Arrivals arrivals, long history) {
    List<NavigableMap<Long, Long>> sample = new ArrayList<>();
    for (PeriodSummary period : Lists.reverse(arrivals.periods())) {
      long start = arrivals.start(period.processTime());
      if (period.processTime().equals(arrivals.oldest())
          || (sample.size() >= FEWEST_SAMPLED
              && start < arrivals.start(arrivals.newest()) - history)) {
        break;
      }
      NavigableMap<Long, Long> byAge = new TreeMap<>();
      arrivals
          .rows(period.processTime())
          .forEach(
              (hour, rows) -> byAge.put(start - (hour + 1) * arrivals.grain().seconds(), rows));
      if (!byAge.isEmpty()) {
        sample.add(byAge);
      }
    }
    return sample;
  }

  /**
   * Returns how far at least two periods had more than this share of their rows, or zero.
   *
   * @param direction 1 to look behind the periods, and -1 to look ahead
   */
  private static long farthest(List<NavigableMap<Long, Long>> sample, double share, int direction) {
    return sample.stream()
        .map(byAge -> direction * ageAfter(share, direction > 0 ? byAge.descendingMap() : byAge))
        .sorted(Comparator.reverseOrder())
        .skip(1)
        .findFirst()
        .orElse(0L);
  }

  /** Returns the first age, in the map's order, by which over this share of the rows has come. */
  private static long ageAfter(double share, NavigableMap<Long, Long> byAge) {
    double left = share * byAge.values().stream().mapToLong(Long::longValue).sum();
    for (Map.Entry<Long, Long> rows : byAge.entrySet()) {
      left -= rows.getValue();
      if (left < 0) {
        return rows.getKey();
      }
    }
    return byAge.lastKey();
  }
}
