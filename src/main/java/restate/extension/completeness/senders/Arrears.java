package restate.extension.completeness.senders;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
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
  private static final double MADE_UP = 0.6;

  /** A whole outage is made up once this share has come, whichever hours those rows were for. */
  private static final double ALL_MADE_UP = 0.9;

  private final Attendance sender;
  private final Expectation expectation;
  private final List<Debt> debts = new ArrayList<>();
  private final Map<Long, Double> owed = new HashMap<>();
  private final Map<Long, Long> paid = new HashMap<>();
  private final Map<Integer, Map<Long, Long>> moves = new HashMap<>();
  private final Map<Integer, Double> backlogs = new HashMap<>();

  /**
   * The rows that one period lacks.
   *
   * @param extent the share of the sender's rows that it may lack
   * @param share the sender's usual share of the period
   * @param hours the share of those rows that each event hour lacks
   */
  record Debt(
      Absence absence,
      int period,
      double rows,
      double extent,
      double share,
      Map<Long, Double> hours) {
    boolean isOfEdge() {
      return absence.sender().isPresent(period);
    }
  }

  Arrears(List<Outage> outages, Expectation expectation) {
    this.sender = outages.get(0).absence().sender();
    this.expectation = expectation;
    List<Integer> touched = expectation.periodsOf(sender);
    for (Outage outage : outages) {
      Absence absence = outage.absence();
      owe(absence, absence.seen());
      outage.periods().forEach(period -> owe(absence, period));
      if (outage.to() == absence.to() && touched.contains(absence.to())) {
        owe(absence, absence.to());
      }
    }
    for (int period : touched) {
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

  /** Returns the debts that no backlog has made up, oldest first. */
  List<Debt> open() {
    List<Debt> open = new ArrayList<>();
    for (Absence absence : debts.stream().map(Debt::absence).distinct().toList()) {
      List<Debt> own = debts.stream().filter(debt -> debt.absence().equals(absence)).toList();
      List<Debt> unpaid = own.stream().filter(debt -> paidShare(debt) < MADE_UP).toList();
      double all = own.stream().mapToDouble(Debt::rows).sum();
      double came =
          Math.max(
              own.stream().mapToDouble(debt -> debt.rows() * paidShare(debt)).sum(),
              backlogs.getOrDefault(absence.to(), 0.0));
      double largest = own.stream().mapToDouble(Debt::rows).max().orElseThrow();
      double enough =
          Math.min(Math.min(ALL_MADE_UP, 1 - chance(absence)) * all, all - (1 - MADE_UP) * largest);
      if (came < enough && !unpaid.stream().allMatch(Debt::isOfEdge)) {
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

  private double paidShare(Debt debt) {
    return 1
        - debt.hours().entrySet().stream()
            .mapToDouble(hour -> hour.getValue() * unpaidShare(hour.getKey()))
            .sum();
  }

  /** Returns the share by which the sender's rows may differ from the usual by chance. */
  private double chance(Absence absence) {
    return Math.min(2 * sender.noise(absence.from()), MOST_NOISE);
  }

  private void owe(Absence absence, int period) {
    double usual = expectation.usualRows(sender, period);
    double lacking = 1 - expectation.actualRows(sender, period) / usual;
    boolean adjoins = Stream.of(period - 1, period, period + 1).anyMatch(absence.due()::get);
    double extent = Math.min(lacking + (adjoins ? 1 : -1) * chance(absence), 1);
    boolean isKnown = !debts.isEmpty() && debts.get(debts.size() - 1).period() == period;
    if (extent > CUT_SHORT && !isKnown) {
      Debt debt =
          new Debt(
              absence,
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
    backlogs.put(period, extra);
    Map<Long, Double> unclaimed = expectation.unclaimed(period);
    Map<Long, Double> surplus = new HashMap<>(unclaimed);
    surplus.replaceAll(
        (hour, rows) ->
            Math.min(rows, 2 * owed.getOrDefault(hour, 0.0) - paid.getOrDefault(hour, 0L)));
    surplus.values().removeIf(rows -> rows <= 0);
    double scale =
        Math.min(extra / surplus.values().stream().mapToDouble(Double::doubleValue).sum(), 1);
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
