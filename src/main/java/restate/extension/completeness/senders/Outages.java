package restate.extension.completeness.senders;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import restate.extension.completeness.senders.Attendance.Absence;

/**
 * Decides which absences have lost rows. Where senders stay, an absence has, unless a newcomer or
 * the total shows otherwise. Where they come and go, it has only if the fleet is smaller than usual
 * and the total has fallen with it.
 */
final class Outages {
  /** Chance leaves out a sender with this many rows to send once in 20,000 times. */
  private static final double FEWEST_ROWS = 10;

  /** A sender whose counts vary by less than this is expected, however few they are. */
  private static final double STEADY = 1.0 / 3;

  /** The evidence, as a log-likelihood ratio, that overturns what is presumed. */
  private static final double CLEAR = Math.log(30);

  /** What is presumed of each period of an absence that may be either an outage or a scale-in. */
  private static final double SLIGHT = 1;

  /** A successor may overlap its predecessor by this many periods. */
  private static final int OVERLAP = 2;

  /** So many senders that came and went show that this is usual. */
  static final int FEWEST_PEERS = 3;

  private final List<Attendance> senders;
  private final Days days;
  private final Totals rows;
  private final Totals files;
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

  Outages(List<Attendance> senders, Days days, Totals rows, Totals files, int periods) {
    this.senders = senders;
    this.days = days;
    this.rows = rows;
    this.files = files;
    this.periods = periods;
    List<Attendance> named = senders.stream().filter(Attendance::isNamed).toList();
    this.passersBy = named.stream().filter(this::cameAndWent).toList();
    this.isElastic =
        passersBy.stream().mapToInt(Attendance::first).distinct().count() >= FEWEST_PEERS;
    int fewest = isElastic ? 1 : Attendance.FEWEST_PERIODS;
    this.unusual =
        named.stream().flatMap(sender -> sender.unusualAbsences(fewest).stream()).toList();
  }

  /**
   * Returns the outages that matter, oldest first. Each is put back into the totals before the next
   * is judged. The totals are asked about so many periods of each.
   */
  List<Outage> find(int mostJudged, Predicate<Outage> matters) {
    List<Outage> found = new ArrayList<>();
    for (List<Absence> together :
        unusual.stream().collect(groupingBy(Absence::from, TreeMap::new, toList())).values()) {
      Map<Boolean, List<Absence>> byOrdinary =
          together.stream().filter(this::isBeyondChance).collect(partitioningBy(this::isOrdinary));
      for (boolean ordinary : List.of(false, true)) {
        List<Absence> all = byOrdinary.getOrDefault(ordinary, List.of());
        if (!all.isEmpty()) {
          List<Absence> group = ordinary && isElastic ? suspects(all) : all;
          int end = endOfLoss(group, ordinary, mostJudged);
          List<Outage> outages =
              group.stream()
                  .filter(absence -> end > absence.from())
                  .map(absence -> new Outage(absence, Math.min(end, absence.to())))
                  .filter(matters)
                  .toList();
          outages.forEach(outage -> restore(outage, ordinary));
          found.addAll(outages);
        }
      }
    }
    return found;
  }

  /** What may yet be a scale-in stays a part of the rhythm, or it would be missed every day. */
  private void restore(Outage outage, boolean ordinary) {
    Absence absence = outage.absence();
    int known = absence.from() - 1;
    double each = filesEach(absence);
    for (int period : outage.periods().toArray()) {
      rows.restore(period, known, usualRows(absence, period));
      files.restore(period, known, each);
    }
    if (!ordinary || absence.hasEnded()) {
      int last = absence.hasEnded() ? absence.to() : outage.to();
      rows.distrust(known, last);
      files.distrust(known, last);
    }
  }

  /**
   * Of the hosts that left together, returns as many as the fleet is short of. Those that came back
   * are the likeliest to have failed, and then the oldest.
   */
  private List<Absence> suspects(List<Absence> all) {
    return all.stream()
        .sorted(Comparator.comparingInt(Absence::to).thenComparingInt(one -> -one.age()))
        .limit(hostsShort(all.get(0), all.get(0).from()))
        .toList();
  }

  /** Returns how many hosts fewer than usual the period has, or else one. */
  private long hostsShort(Absence absence, int period) {
    return Math.max(
        Math.round(files.shortfall(period, absence.from() - 1) / filesEach(absence)), 1);
  }

  /** Returns how many files a sender had to a period, just before the absence. */
  private double filesEach(Absence absence) {
    long present = senders.stream().filter(sender -> sender.isPresent(absence.seen())).count();
    return Math.rint((double) files.actual(absence.seen()) / present);
  }

  private boolean isBeyondChance(Absence absence) {
    if (absence.sender().unevenness(absence.from()) < STEADY) {
      return true;
    }
    double due = 0;
    for (int period : absence.due().stream().toArray()) {
      due += usualRows(absence, period);
      if (due >= FEWEST_ROWS) {
        return true;
      }
    }
    return false;
  }

  /** Returns true if the sender may have left for good, or is like others that are often absent. */
  private boolean isOrdinary(Absence absence) {
    return (mayHaveLeft(absence) && !(isElastic && absence.hasEnded()))
        || isOften(
            unusual.stream()
                .filter(other -> other.hasEnded() || !absence.hasEnded())
                .filter(other -> 2 * other.age() >= absence.age())
                .filter(other -> 2 * other.lastShare() >= absence.lastShare())
                .mapToInt(Absence::from));
  }

  /** Returns true for a newcomer, and where others have left at the same time or a like age. */
  private boolean mayHaveLeft(Absence absence) {
    Attendance sender = absence.sender();
    if (sender.first() > OVERLAP
        && (isElastic || days.isWithinADay(sender.first(), absence.from()))) {
      return true;
    }
    if (isElastic
        && passersBy.stream().anyMatch(other -> Math.abs(other.last() - absence.seen()) <= 1)) {
      return true;
    }
    return passersBy.stream()
            .filter(other -> other != sender && 2 * other.appearances() >= absence.age())
            .mapToInt(Attendance::last)
            .distinct()
            .count()
        >= FEWEST_PEERS;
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
   * Returns the first period in which these senders' rows are not lost. It adds up the evidence
   * period by period, and ends the outage where the sum was highest, once it has clearly fallen
   * from there. An ordinary absence must show a loss from its first period on, so that it does not
   * get the blame for a later one.
   */
  private int endOfLoss(List<Absence> group, boolean ordinary, int mostJudged) {
    double presumed = ordinary ? -SLIGHT : isElastic ? SLIGHT : CLEAR;
    double needed = ordinary ? CLEAR : 0;
    int from = group.get(0).from();
    int end = periods;
    int best = from;
    double sum = 0;
    double highest = 0;
    for (int period : duePeriods(group).limit(mostJudged).toArray()) {
      double evidence = evidenceOfLoss(group, period);
      // No single period ends an outage.
      sum += Math.max(presumed + evidence, -CLEAR);
      boolean hasFallen = highest > needed ? sum < highest - 1.5 * CLEAR : sum < needed - CLEAR;
      if (hasFallen || (!isElastic && evidence < CLEAR && hasSuccessors(group, period))) {
        end = best;
        break;
      }
      if (sum > highest) {
        highest = sum;
        best = period + 1;
      }
    }
    return highest > needed ? end : from;
  }

  /**
   * Returns true if new names have at least half of these senders' share of the period, besides
   * that of others which have left since.
   */
  private boolean hasSuccessors(List<Absence> group, int period) {
    int since = group.get(0).from() - OVERLAP;
    double share = 0;
    for (Attendance sender : senders) {
      if (sender.first() >= since) {
        share += sender.share(period);
      } else if (!sender.isNamed()) {
        share += sender.share(period) - sender.share(Math.max(since - 1, 0));
      } else if (sender.last() >= group.get(0).from() && sender.last() < period) {
        share -= sender.share(sender.last());
      }
    }
    return 2 * share >= usualShare(group, period);
  }

  private double evidenceOfLoss(List<Absence> group, int period) {
    Absence any = group.get(0);
    // The period before the absence may be short already.
    int known = any.from() - 1;
    double lost = usualShare(group, period) * rows.usual(period, known);
    if (!isElastic) {
      return rows.evidenceOfLoss(period, known, lost);
    }
    // Some of the hosts may since have been replaced, or no longer be needed.
    long absent = group.stream().filter(absence -> absence.due().get(period)).count();
    long down = Math.min(hostsShort(any, period), absent);
    return Math.min(rows.evidenceOfLoss(period, known, lost * down / absent), CLEAR)
        + files.evidenceOfLoss(period, known, down * filesEach(any));
  }

  private double usualRows(Absence absence, int period) {
    return usualShare(absence, period) * rows.usual(period, absence.from());
  }

  private static IntStream duePeriods(List<Absence> group) {
    BitSet due = new BitSet();
    group.forEach(absence -> due.or(absence.due()));
    return due.stream();
  }

  private static double usualShare(List<Absence> group, int period) {
    return group.stream().mapToDouble(absence -> usualShare(absence, period)).sum();
  }

  private static double usualShare(Absence absence, int period) {
    return absence.due().get(period) ? absence.sender().usualShare(period, absence.from()) : 0;
  }
}
