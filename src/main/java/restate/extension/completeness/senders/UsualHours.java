package restate.extension.completeness.senders;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** How a period's rows are usually spread over event hours. */
final class UsualHours {
  private static final int MOST_SAMPLED = 48;

  private final List<Delivery> sound;
  private final int horizon;
  private final Map<Integer, Map<Long, Double>> byPhase = new HashMap<>();

  /** Takes the spread from these periods, which no outage has touched. */
  UsualHours(List<Delivery> sound, int horizon) {
    this.sound = sound;
    this.horizon = horizon;
  }

  /** Returns the share of such a period's rows that each event hour gets. */
  Map<Long, Double> of(Delivery period) {
    Map<Long, Double> shares = new HashMap<>();
    byPhase
        .computeIfAbsent(period.phase(), this::sharesByLag)
        .forEach((lag, share) -> shares.put(period.step() - lag, share));
    return shares.isEmpty() ? Map.of(period.step(), 1.0) : shares;
  }

  /**
   * Takes the median of the share up to each lag, so that a backlog in the sample does not count.
   */
  private Map<Long, Double> sharesByLag(int phase) {
    List<Delivery> all =
        sound.stream().filter(one -> one.phase() == phase && one.rows() > 0).toList();
    int count = Math.min(all.size(), MOST_SAMPLED);
    List<Delivery> sample =
        IntStream.range(0, count).mapToObj(at -> all.get(at * all.size() / count)).toList();
    NavigableSet<Long> lags = new TreeSet<>();
    sample.forEach(one -> one.rowsByHour().keySet().forEach(hour -> lags.add(one.step() - hour)));
    long[] totals = sample.stream().mapToLong(Delivery::rows).toArray();
    double[] upTo = new double[count];
    Map<Long, Double> shares = new HashMap<>();
    double before = 0;
    for (long lag : lags.headSet((long) horizon, true)) {
      for (int at = 0; at < count; at++) {
        Delivery one = sample.get(at);
        upTo[at] += (double) one.rowsByHour().getOrDefault(one.step() - lag, 0L) / totals[at];
      }
      double median = Robust.median(upTo);
      if (median > before) {
        shares.put(lag, median - before);
      }
      before = median;
    }
    return shares;
  }
}
