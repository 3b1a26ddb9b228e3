package restate.extension.completeness.senders;

import com.google.common.collect.HashBasedTable;
import com.google.common.collect.Maps;
import com.google.common.collect.Table;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import restate.extension.completeness.senders.Attendance.Absence;
import restate.extension.completeness.senders.Outages.Outage;

/** What the periods in and around the outages would have had without them. */
final class Expectation {
  /** A sender with this many times its usual share may be sending a backlog. */
  static final double SWOLLEN = 1.25;

  /** The weight of a period's usual total, beside the share of the senders that are sound. */
  private static final double USUAL_WEIGHT = 0.05;

  /** The share from which a sender's own lateness shows in the counts as clearly as their noise. */
  private static final double VISIBLE = 0.1;

  private final List<Delivery> deliveries;
  private final Totals totals;
  private final Optional<Attendance> oddNames;
  private final UsualHours usualHours;
  private final Table<Integer, Attendance, Double> usualShares = HashBasedTable.create();
  private final Map<Integer, Double> fullRows = new HashMap<>();
  private final Map<Integer, Map<Long, Double>> unclaimed = new HashMap<>();

  /**
   * The outages are oldest first.
   *
   * @param oddNames the files of no sender, if those are so rare that one may be a backlog
   */
  Expectation(
      List<Delivery> deliveries,
      Totals totals,
      List<Outage> outages,
      Optional<Attendance> oddNames,
      int horizon) {
    this.oddNames = oddNames;
    this.deliveries = deliveries;
    this.totals = totals;
    for (Outage outage : outages) {
      Absence absence = outage.absence();
      outage.periods().forEach(period -> touch(absence, period));
      touch(absence, absence.seen());
      if (absence.hasEnded()) {
        touch(absence, absence.to());
      }
    }
    for (Outage outage : outages) {
      Absence absence = outage.absence();
      for (int period = absence.to() + 1;
          period < deliveries.size()
              && deliveries.get(period).step() <= deliveries.get(absence.to()).step() + horizon;
          period++) {
        if (isSwollen(absence, period)) {
          touch(absence, period);
        }
      }
    }
    this.usualHours =
        new UsualHours(
            IntStream.range(0, deliveries.size())
                .filter(period -> !usualShares.containsRow(period))
                .mapToObj(deliveries::get)
                .toList(),
            horizon);
  }

  /** Returns the periods that the sender's outages or their backlogs have touched, oldest first. */
  List<Integer> periodsOf(Attendance sender) {
    return usualShares.column(sender).keySet().stream().sorted().toList();
  }

  double usualShare(Attendance sender, int period) {
    return usualShares.row(period).getOrDefault(sender, 0.0);
  }

  double usualRows(Attendance sender, int period) {
    return usualShare(sender, period) * fullRows(period);
  }

  Map<Long, Double> usualRowsByHour(Attendance sender, int period) {
    double rows = usualRows(sender, period);
    return Maps.transformValues(usualHours.of(deliveries.get(period)), share -> share * rows);
  }

  double actualRows(Attendance sender, int period) {
    return sender.share(period) * totals.actual(period);
  }

  double oddRows(int period) {
    return oddShare(period) * totals.actual(period);
  }

  /** Returns the rows that the period has beyond the usual, and that no backlog has claimed. */
  Map<Long, Double> unclaimed(int period) {
    return unclaimed.computeIfAbsent(period, this::surplus);
  }

  /**
   * Returns how many more rows than usual the period has for each hour, or minus how many fewer.
   */
  private Map<Long, Double> surplus(int period) {
    Map<Long, Double> surplus = new HashMap<>();
    Delivery delivery = deliveries.get(period);
    delivery.rowsByHour().forEach((hour, rows) -> surplus.put(hour, (double) rows));
    usualHours
        .of(delivery)
        .forEach((hour, share) -> surplus.merge(hour, -share * fullRows(period), Double::sum));
    return surplus;
  }

  /**
   * Returns the share of the sender's missing rows that each event hour would have got. A large
   * sender may be later than the others, which shows in the hours that the period lacks.
   */
  Map<Long, Double> hoursOf(Attendance sender, int period) {
    Map<Long, Double> surplus = surplus(period);
    double lacking = surplus.values().stream().mapToDouble(rows -> Math.max(-rows, 0)).sum();
    double square = Math.pow(usualShare(sender, period), 2);
    double weight =
        lacking > 0 && !sender.isPresent(period) ? square / (square + VISIBLE * VISIBLE) : 0;
    Map<Long, Double> shares = new HashMap<>();
    usualHours
        .of(deliveries.get(period))
        .forEach(
            (hour, usual) -> {
              double lack = Math.max(-surplus.getOrDefault(hour, 0.0), 0);
              shares.put(hour, (1 - weight) * usual + (lack > 0 ? weight * lack / lacking : 0));
            });
    return shares;
  }

  /** A backlog comes once, whereas a new sender that has no name yet goes on. */
  private double oddShare(int period) {
    return oddNames
        .filter(odd -> !odd.isPresent(period - 1))
        .filter(odd -> period + 1 == deliveries.size() || !odd.isPresent(period + 1))
        .map(odd -> odd.share(period))
        .orElse(0.0);
  }

  private void touch(Absence absence, int period) {
    Attendance sender = absence.sender();
    if (!usualShares.contains(period, sender)) {
      usualShares.put(period, sender, sender.usualShare(period, absence.from()));
    }
  }

  /** Compares the sender with the sound ones, since its share also rises when another is down. */
  private boolean isSwollen(Absence absence, int period) {
    double usual = absence.sender().usualShare(period, absence.from());
    double actual = absence.sender().share(period) + oddShare(period);
    double othersUsual = 1 - usual;
    double othersActual = 1 - actual;
    for (Map.Entry<Attendance, Double> unsound : usualShares.row(period).entrySet()) {
      othersUsual -= unsound.getValue();
      othersActual -= unsound.getKey().share(period);
    }
    return actual * othersUsual > SWOLLEN * usual * othersActual;
  }

  /**
   * Scales up the rows of the sound senders. The fewer they are, the more the usual total counts.
   */
  private double fullRows(int period) {
    return fullRows.computeIfAbsent(
        period,
        any -> {
          double soundRows = totals.actual(period) - oddRows(period);
          double soundShare = 1;
          for (Map.Entry<Attendance, Double> unsound : usualShares.row(period).entrySet()) {
            soundRows -= actualRows(unsound.getKey(), period);
            soundShare -= unsound.getValue();
          }
          double usual = totals.usual(period, period);
          return (soundRows + USUAL_WEIGHT * usual) / (Math.max(soundShare, 0) + USUAL_WEIGHT);
        });
  }
}
