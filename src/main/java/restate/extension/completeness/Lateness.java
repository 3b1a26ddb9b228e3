package restate.extension.completeness;

import static java.util.stream.Collectors.toMap;

import com.google.common.collect.Lists;
import com.google.common.math.Quantiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import restate.ledger.PeriodSummary;

/**
 * How late the rows of some periods were. A single period shows the whole range of lags, so this
 * answers where a triangle has too few hours. It assumes a steady feed, and takes the median of the
 * periods, so that one backlog among them does not count.
 */
final class Lateness {
  private static final int SAMPLED = 24;

  private final long stride;
  private final List<Map<Long, Long>> rowsByLag = new ArrayList<>();

  /**
   * Samples the first of these periods that have rows.
   *
   * @param longestLag rows that came later than this are left out
   */
  Lateness(Arrivals arrivals, List<PeriodSummary> periods, long longestLag) {
    this.stride = Math.max(arrivals.periodSeconds() / arrivals.grain().seconds(), 1);
    for (PeriodSummary period :
        periods.stream().filter(any -> any.rows() + any.expired() > 0).limit(SAMPLED).toList()) {
      long step = arrivals.step(period.processTime());
      rowsByLag.add(
          arrivals.rows(period.processTime()).entrySet().stream()
              .filter(hour -> step - hour.getKey() <= longestLag)
              .collect(toMap(hour -> step - hour.getKey(), Map.Entry::getValue)));
    }
  }

  /**
   * Samples the newest periods. The first counts only if it is the only one. Unless a horizon was
   * chosen, rows beyond the default one count too, short of those that must have a wrong clock.
   */
  static Lateness recent(Arrivals arrivals) {
    List<PeriodSummary> all = arrivals.periods();
    return new Lateness(
        arrivals,
        Lists.reverse(all.subList(all.size() > 1 ? 1 : 0, all.size())),
        CompletenessSettings.of(arrivals.settings()).horizon().isPresent()
            ? arrivals.horizon()
            : arrivals.rhythm().history());
  }

  boolean isEmpty() {
    return rowsByLag.isEmpty();
  }

  /**
   * Returns the share of an hour's rows that has arrived once the period at this lag is loaded, or
   * empty if the sample has no such rows. Where a period spans many hours, only the hours at the
   * same place in their period are compared.
   */
  OptionalDouble shareAt(long lag) {
    double[] shares =
        rowsByLag.stream()
            .mapToDouble(rows -> shareAt(lag, rows))
            .filter(Double::isFinite)
            .toArray();
    return shares.length == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(Quantiles.median().compute(shares));
  }

  private double shareAt(long lag, Map<Long, Long> period) {
    double arrived = 0;
    double all = 0;
    for (Map.Entry<Long, Long> rows : period.entrySet()) {
      if ((rows.getKey() - lag) % stride == 0) {
        all += rows.getValue();
        arrived += rows.getKey() <= lag ? rows.getValue() : 0;
      }
    }
    return arrived / all;
  }
}
