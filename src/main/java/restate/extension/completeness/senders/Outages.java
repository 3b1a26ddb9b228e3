package restate.extension.completeness.senders;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import restate.extension.completeness.senders.Attendance.Absence;

/**
 * Decides which absences have lost rows. Where senders stay, an absence has, unless a newcomer or
 * the total shows otherwise. Where they come and go, it has only if the total shows that.
 */
final class Outages {
  /** Chance leaves out a sender with this many rows to send once in 20,000 times. */
  private static final double FEWEST_ROWS = 10;

  /** A sender whose counts vary by less than this is expected, however few they are. */
  private static final double STEADY = 1.0 / 3;

  /** The evidence, as a log-likelihood ratio, that overturns what is presumed. */
  private static final double CLEAR = Math.log(30);

  /** Less will do to excuse an old sender in a fleet whose others come and go. */
  private static final double LIKELY = Math.log(3);

  /** A successor may overlap its predecessor by this many periods. */
  private static final int OVERLAP = 2;

  private static final int FIRST_JUDGED = 3;
  private static final int FEWEST_PEERS = 3;

  private final List<Attendance> senders;
  private final Days days;
  private final Totals totals;
  private final int periods;
  private final List<Absence> unusual;
  private final List<Attendance> passersBy;
  private final boolean isElastic;

  /** An absence whose due periods before {@code to} have lost rows. */
  record Outage(Absence absence, int to) {
    IntStream periods() {
      return absence.due().stream().takeWhile(period -> period < to);
    }
  }

  Outages(List<Attendance> senders, Days days, Totals totals, int periods) {
    this.senders = senders;
    this.days = days;
    this.totals = totals;
    this.periods = periods;
    List<Attendance> named = senders.stream().filter(Attendance::isNamed).toList();
    this.unusual = named.stream().flatMap(sender -> sender.unusualAbsences().stream()).toList();
    this.passersBy = named.stream().filter(this::cameAndWent).toList();
    this.isElastic =
        passersBy.stream().mapToInt(Attendance::first).distinct().count() >= FEWEST_PEERS;
  }

  /** Returns the outages, oldest first. The totals are asked about so many periods of each. */
  List<Outage> find(int mostJudged) {
    List<Outage> found = new ArrayList<>();
    for (List<Absence> together :
        unusual.stream()
            .filter(this::isBeyondChance)
            .collect(groupingBy(Absence::from, TreeMap::new, toList()))
            .values()) {
      for (Map.Entry<Boolean, List<Absence>> kind :
          together.stream().collect(groupingBy(this::isOrdinary)).entrySet()) {
        List<Absence> group = kind.getValue();
        int end = kind.getKey() ? endOfFall(group) : endOfLoss(group, mostJudged);
        int from = group.get(0).from();
        if (end > from) {
          group.forEach(absence -> found.add(new Outage(absence, Math.min(end, absence.to()))));
          int back = group.stream().mapToInt(Absence::to).max().orElseThrow();
          totals.distrust(from - 1, Ints.min(end, back, from + mostJudged));
        }
      }
    }
    return found;
  }

  private boolean isBeyondChance(Absence absence) {
    if (absence.sender().unevenness(absence.from()) < STEADY) {
      return true;
    }
    double rows = 0;
    for (int period : absence.due().stream().toArray()) {
      rows += usualShare(absence, period) * totals.usualRows(period, absence.from());
      if (rows >= FEWEST_ROWS) {
        return true;
      }
    }
    return false;
  }

  /**
   * Returns true if the sender is a newcomer, left as the fleet shrank, or is like others that have
   * left or are often absent.
   */
  private boolean isOrdinary(Absence absence) {
    Attendance sender = absence.sender();
    if (sender.first() > OVERLAP
        && (isElastic || days.isWithinADay(sender.first(), absence.from()))) {
      return true;
    }
    if (isElastic
        && passersBy.stream().anyMatch(other -> Math.abs(other.last() - absence.seen()) <= 1)) {
      return true;
    }
    long leavers =
        passersBy.stream()
            .filter(other -> other != sender && 2 * other.appearances() >= absence.age())
            .mapToInt(Attendance::last)
            .distinct()
            .count();
    return leavers >= FEWEST_PEERS
        || isOften(
            unusual.stream()
                .filter(other -> 2 * other.age() >= absence.age())
                .filter(other -> 2 * other.lastShare() >= absence.lastShare())
                .mapToInt(Absence::from));
  }

  private boolean cameAndWent(Attendance sender) {
    return sender.first() > OVERLAP
        && sender.last() < periods - 1 - OVERLAP
        && sender.appearances() > 0.98 * (sender.last() - sender.first());
  }

  private boolean isOften(IntStream occasions) {
    return occasions.distinct().count() > Math.max(FEWEST_PEERS, periods / 25);
  }

  /**
   * Returns the first period in which the total does not show that these senders' rows are lost.
   */
  private int endOfFall(List<Absence> group) {
    double needed = -CLEAR;
    for (int period : duePeriods(group)) {
      if (evidenceOfNoLoss(group, period) >= needed) {
        return period;
      }
      needed = 0;
    }
    return periods;
  }

  /** Returns the first period in which others have taken these senders' place. */
  private int endOfLoss(List<Absence> group, int mostJudged) {
    int[] due = duePeriods(group);
    double enough = isElastic ? LIKELY : CLEAR;
    double[] evidence =
        Arrays.stream(due)
            .limit(mostJudged)
            .mapToDouble(period -> evidenceOfNoLoss(group, period))
            .toArray();
    if (Arrays.stream(evidence).limit(FIRST_JUDGED).average().orElse(0) > enough) {
      return due[0];
    }
    for (int at = 0; at < evidence.length; at++) {
      boolean isTakenOver =
          at + 1 < evidence.length && Math.min(evidence[at], evidence[at + 1]) > enough;
      if (isTakenOver || (!isElastic && evidence[at] > -CLEAR && hasSuccessors(group, due[at]))) {
        return due[at];
      }
    }
    return periods;
  }

  /** Returns true if new names have at least half of these senders' share of the period. */
  private boolean hasSuccessors(List<Absence> group, int period) {
    int since = group.get(0).from() - OVERLAP;
    double share = 0;
    for (Attendance sender : senders) {
      if (sender.first() >= since) {
        share += sender.share(period);
      } else if (!sender.isNamed()) {
        share += sender.share(period) - sender.share(since - 1);
      }
    }
    return 2 * share >= usualShare(group, period);
  }

  private double evidenceOfNoLoss(List<Absence> group, int period) {
    return totals.evidenceOfNoLoss(period, group.get(0).from(), usualShare(group, period));
  }

  private static int[] duePeriods(List<Absence> group) {
    BitSet due = new BitSet();
    group.forEach(absence -> due.or(absence.due()));
    return due.stream().toArray();
  }

  private static double usualShare(List<Absence> group, int period) {
    return group.stream().mapToDouble(absence -> usualShare(absence, period)).sum();
  }

  private static double usualShare(Absence absence, int period) {
    return absence.due().get(period) ? absence.sender().usualShare(period, absence.from()) : 0;
  }
}
