package restate.extension.completeness.senders;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import restate.extension.completeness.senders.Attendance.Absence;
import restate.extension.completeness.senders.Outages.Outage;

/**
 * The rows that one sender's outages left out, and those that it has since sent in other periods. A
 * backlog that lands under its own periods' names needs none of this, since it leaves no absence.
 */
final class Arrears {
  /**
   * An outage begins and ends partway through a period. So those on either side of it lack rows
   * too, unless they are surely short by less than this share.
   */
  private static final double CUT_SHORT = 0.05;

  /** No more than this share of the rows is put down to a sender's noise. */
  private static final double MOST_NOISE = 0.3;

  /** A period is made up once this share of its rows has come. Their number is only an estimate. */
  private static final double MADE_UP = 0.7;

  private final Attendance sender;
  private final Expectation expectation;
  private final List<Debt> debts = new ArrayList<>();
  private final Map<Long, Double> owed = new HashMap<>();
  private final Map<Long, Long> paid = new HashMap<>();
  private final Map<Integer, Map<Long, Long>> moves = new HashMap<>();

  /** The rows of each period's backlog that fit no hour which was owed them. */
  private final Map<Integer, Double> unplaced = new HashMap<>();

  /**
   * The rows that one period lacks.
   *
   * @param extent the share of the sender's rows that it may lack
   * @param share the sender's usual share of the period
   * @param hours the share of those rows that each event hour lacks
   */
  record Debt(
      Outage outage,
      int period,
      double rows,
      double extent,
      double share,
      Map<Long, Double> hours) {
    Absence absence() {
      return outage.absence();
    }

    boolean isOfEdge() {
      return absence().sender().isPresent(period);
    }
  }

  Arrears(List<Outage> outages, Expectation expectation) {
    this.sender = outages.get(0).absence().sender();
    this.expectation = expectation;
    for (Outage outage : outages) {
      Absence absence = outage.absence();
      owe(outage, absence.seen());
      outage.periods().forEach(period -> owe(outage, period));
      if (outage.to() == absence.to() && absence.hasEnded()) {
        owe(outage, absence.to());
      }
    }
    for (int period : expectation.periodsOf(sender)) {
      double usual = expectation.usualRows(sender, period);
      double sent = expectation.actualRows(sender, period) + expectation.oddRows(period);
      if (sent > Expectation.SWOLLEN * usual) {
        pay(period, sent - usual);
      }
    }
    moveBack();
  }

  /** Returns how many rows to add to each period and hour to put the backlogs where they belong. */
  Map<Integer, Map<Long, Long>> moves() {
    return moves;
  }

  /**
   * Returns the debts that no backlog has made up, oldest first. Unplaced rows count too, since a
   * sender may be later or earlier than the others.
   */
  List<Debt> open() {
    List<Debt> open = new ArrayList<>();
    for (Absence absence : debts.stream().map(Debt::absence).distinct().toList()) {
      List<Debt> unpaid =
          debts.stream()
              .filter(debt -> debt.absence().equals(absence) && paidShare(debt) < MADE_UP)
              .toList();
      double lacking =
          unpaid.stream().mapToDouble(debt -> debt.rows() * (MADE_UP - paidShare(debt))).sum();
      if (lacking > unplaced.getOrDefault(absence.to(), 0.0)
          && !unpaid.stream().allMatch(Debt::isOfEdge)) {
        open.addAll(unpaid);
      }
    }
    return open;
  }

  /** Returns the share of what the hour was owed that has not come. */
  double unpaidShare(long hour) {
    double all = owed.getOrDefault(hour, 0.0);
    return all > 0 ? Math.max(1 - paid.getOrDefault(hour, 0L) / all, 0) : 0;
  }

  double paidShare(Debt debt) {
    return 1
        - debt.hours().entrySet().stream()
            .mapToDouble(hour -> hour.getValue() * unpaidShare(hour.getKey()))
            .sum();
  }

  /** Returns the share by which the sender's rows may differ from the usual by chance. */
  private double chance(Absence absence) {
    return Math.min(2 * sender.noise(absence.from()), MOST_NOISE);
  }

  private void owe(Outage outage, int period) {
    Absence absence = outage.absence();
    double usual = expectation.usualRows(sender, period);
    double lacking = 1 - expectation.actualRows(sender, period) / usual;
    boolean adjoins = absence.due().stream().anyMatch(due -> Math.abs(due - period) <= 1);
    double extent = Math.min(lacking + (adjoins ? 1 : -1) * chance(absence), 1);
    boolean isKnown = !debts.isEmpty() && debts.get(debts.size() - 1).period() == period;
    if (extent > CUT_SHORT && !isKnown) {
      Debt debt =
          new Debt(
              outage,
              period,
              usual * Math.max(lacking, CUT_SHORT),
              extent,
              expectation.usualShare(sender, period),
              expectation.hoursOf(sender, period));
      debts.add(debt);
      debt.hours().forEach((hour, part) -> owed.merge(hour, part * debt.rows(), Double::sum));
    }
  }

  /** Takes the extra rows to be for the owed hours of which the period has more than usual. */
  private void pay(int period, double extra) {
    Map<Long, Double> unclaimed = expectation.unclaimed(period);
    Map<Long, Double> surplus = new HashMap<>(unclaimed);
    // A sender that is merely busy has more for the usual hours, which may be owed too.
    expectation
        .usualRowsByHour(sender, period)
        .forEach(
            (hour, usual) ->
                surplus.computeIfPresent(hour, (any, rows) -> rows > usual ? rows : 0));
    surplus.replaceAll(
        (hour, rows) ->
            Math.min(rows, 2 * owed.getOrDefault(hour, 0.0) - paid.getOrDefault(hour, 0L)));
    surplus.values().removeIf(rows -> rows <= 0);
    double placed = surplus.values().stream().mapToDouble(Double::doubleValue).sum();
    double scale = Math.min(extra / placed, 1);
    unplaced.put(period, Math.max(extra - placed, 0));
    surplus.forEach(
        (hour, rows) -> {
          long late = Math.round(scale * rows);
          paid.merge(hour, late, Long::sum);
          unclaimed.merge(hour, (double) -late, Double::sum);
          move(period, hour, -late);
        });
  }

  /** Shares out each hour's late rows among the periods that owed them, to the last row. */
  private void moveBack() {
    Map<Long, Double> owedSoFar = new HashMap<>();
    Map<Long, Long> movedSoFar = new HashMap<>();
    for (Debt debt : debts) {
      debt.hours()
          .forEach(
              (hour, part) -> {
                double through = owedSoFar.merge(hour, part * debt.rows(), Double::sum);
                long due =
                    Math.round(
                        paid.getOrDefault(hour, 0L) * through / owed.getOrDefault(hour, 0.0));
                move(debt.period(), hour, due - movedSoFar.getOrDefault(hour, 0L));
                movedSoFar.put(hour, due);
              });
    }
  }

  private void move(int period, long hour, long rows) {
    if (rows != 0) {
      moves.computeIfAbsent(period, any -> new HashMap<>()).merge(hour, rows, Long::sum);
    }
  }
}
