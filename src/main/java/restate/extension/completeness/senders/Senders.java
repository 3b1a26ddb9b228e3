package restate.extension.completeness.senders;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import restate.extension.completeness.senders.Arrears.Debt;
import restate.extension.completeness.senders.Attendance.Absence;
import restate.extension.completeness.senders.Outages.Outage;
import restate.model.PeriodId;

/** A feed's senders, and the rows that are missing because some of them have not sent. */
public final class Senders {
  /** The senders of a feed that has none. */
  public static final Senders NONE =
      new Senders(List.of(), new Rules(0, 1, Optional.empty(), Map.of()));

  /** The normal quantile that leaves 5% on each side. */
  private static final double Z = 1.645;

  /** A sender's usual rows are never taken to be known better than this, as a share. */
  private static final double LEAST_DOUBT = 0.05;

  private final List<Delivery> deliveries;
  private final Rules rules;
  private final List<String> names = new ArrayList<>();
  private final List<Missing> missing = new ArrayList<>();
  private final Map<PeriodId, Map<Long, Long>> corrected = new HashMap<>();
  private final Map<Long, Long> awaited = new HashMap<>();
  private final Map<Long, Double> doubts = new HashMap<>();
  private final Map<Long, Double> givenUp = new HashMap<>();

  /**
   * What the senders depend on, besides the periods.
   *
   * @param horizon for how many event hours a sender is waited for
   * @param hoursPerPeriod the length of a period, which is a fraction if it is under the grain
   * @param naming gives a path's sender, or nothing, where the configuration says how
   * @param skips for each skipped sender, the period after which it counts again if it sends
   */
  public record Rules(
      int horizon,
      double hoursPerPeriod,
      Optional<UnaryOperator<String>> naming,
      Map<String, PeriodId> skips) {}

  /**
   * A sender whose rows are awaited.
   *
   * @param share its usual share of a period
   * @param lacks what each event hour lacks of it
   */
  public record Missing(
      String name, PeriodId since, PeriodId through, double share, SortedMap<Long, Lack> lacks) {}

  /**
   * What an event hour lacks of one sender.
   *
   * @param ofSender a share of the sender's rows for the hour, or for a period if that is shorter
   * @param ofHour a share of all the hour's rows
   */
  public record Lack(double ofSender, double ofHour) {
    Lack plus(Lack other) {
      return new Lack(ofSender + other.ofSender, ofHour + other.ofHour);
    }
  }

  private Senders(List<Delivery> deliveries, Rules rules) {
    this.deliveries = deliveries;
    this.rules = rules;
  }

  /** Finds the senders of these periods, which are oldest first and each have some record. */
  public static Senders of(List<Delivery> deliveries, Rules rules) {
    Senders senders = new Senders(deliveries, rules);
    if (!deliveries.isEmpty()) {
      senders.find();
    }
    return senders;
  }

  /** Returns the names of all the senders, in order. */
  public List<String> names() {
    return names;
  }

  /** Returns the missing senders, largest first. */
  public List<Missing> missing() {
    return missing;
  }

  /**
   * Returns the rows by event hour that periods would have had without the outages. A backlog is in
   * the periods that lacked it, and so are the {@link #awaited} rows. Other periods are left out.
   */
  public Map<PeriodId, Map<Long, Long>> corrected() {
    return corrected;
  }

  /** Returns how many rows the missing senders would have given the hour so far. */
  public long awaited(long hour) {
    return awaited.getOrDefault(hour, 0L);
  }

  /** Returns how many more than {@link #awaited} those may be, at the top of their 90% range. */
  public long doubt(long hour) {
    return Math.round(Z * doubts.getOrDefault(hour, 0.0));
  }

  /** Returns how many rows the skipped senders would have given the hour. */
  public double givenUp(long hour) {
    return givenUp.getOrDefault(hour, 0.0);
  }

  private void find() {
    Days days = new Days(deliveries);
    Totals totals = new Totals(each(Delivery::rows), days);
    Totals files = new Totals(each(one -> one.files().size()), days);
    List<Attendance> senders = attendance(totals, days);
    senders.stream().filter(Attendance::isNamed).forEach(sender -> names.add(sender.name()));
    List<Outage> outages =
        new Outages(senders, days, totals, files, deliveries.size())
            .find((int) Math.ceil(rules.horizon() / rules.hoursPerPeriod()), this::matters);
    Optional<Attendance> oddNames =
        senders.stream()
            .filter(sender -> !sender.isNamed() && 4 * sender.appearances() < deliveries.size())
            .findAny();
    Expectation expectation =
        new Expectation(deliveries, totals, outages, oddNames, rules.horizon());
    for (List<Outage> own :
        outages.stream()
            .collect(groupingBy(outage -> outage.absence().sender(), LinkedHashMap::new, toList()))
            .values()) {
      add(new Arrears(own, expectation));
    }
    missing.sort(
        Comparator.comparingDouble(Missing::share).reversed().thenComparing(Missing::name));
  }

  private long[] each(ToLongFunction<Delivery> count) {
    return deliveries.stream().mapToLong(count).toArray();
  }

  private List<Attendance> attendance(Totals rows, Days days) {
    long[] records = each(Delivery::records);
    return rules
        .naming()
        .map(naming -> SenderNames.given(deliveries, naming))
        .orElseGet(() -> SenderNames.infer(deliveries))
        .entrySet()
        .stream()
        .map(sender -> new Attendance(sender.getKey(), sender.getValue(), records, rows, days))
        .filter(sender -> sender.appearances() > 0)
        .toList();
  }

  /** Returns false for a sender that has left, and of which no backlog has come. */
  private boolean matters(Outage outage) {
    Absence absence = outage.absence();
    return absence.hasEnded() || !isBeyondHorizon(outage) || isSkipped(absence);
  }

  private boolean isBeyondHorizon(Outage outage) {
    return step(outage.to() - 1) - step(outage.absence().from()) >= rules.horizon();
  }

  private boolean isSkipped(Absence absence) {
    PeriodId last = rules.skips().get(absence.sender().name());
    return last != null && deliveries.get(absence.seen()).period().compareTo(last) <= 0;
  }

  private void add(Arrears arrears) {
    arrears
        .moves()
        .forEach((period, hours) -> hours.forEach((hour, rows) -> correct(period, hour, rows)));
    long oldest = step(deliveries.size() - 1) - rules.horizon();
    SortedMap<Long, Lack> lacks = new TreeMap<>();
    List<Debt> counted = new ArrayList<>();
    for (Debt debt : arrears.open()) {
      if (isSkipped(debt.absence())) {
        debt.hours().forEach((hour, part) -> givenUp.merge(hour, part * debt.rows(), Double::sum));
      } else if (!isBeyondHorizon(debt.outage())
          && step(Math.min(debt.period(), debt.absence().to() - 1)) >= oldest) {
        counted.add(debt);
        debt.hours()
            .forEach(
                (hour, part) -> {
                  if (hour >= oldest) {
                    lacks.merge(hour, await(debt, hour, part, arrears), Lack::plus);
                  }
                });
      }
    }
    List<Debt> whole = counted.stream().filter(debt -> !debt.isOfEdge()).toList();
    if (!whole.isEmpty()) {
      missing.add(
          new Missing(
              whole.get(0).absence().sender().name(),
              deliveries.get(whole.get(0).period()).period(),
              deliveries.get(whole.get(whole.size() - 1).period()).period(),
              whole.stream().mapToDouble(Debt::share).average().orElseThrow(),
              lacks));
    }
  }

  /** Adds this part of the debt to the hour's awaited rows. */
  private Lack await(Debt debt, long hour, double part, Arrears arrears) {
    long rows = Math.round(part * arrears.unpaidShare(hour) * debt.rows());
    correct(debt.period(), hour, rows);
    awaited.merge(hour, rows, Long::sum);
    double unevenness = debt.absence().sender().unevenness(debt.absence().from());
    doubts.merge(hour, rows * Math.max(unevenness, LEAST_DOUBT), Double::sum);
    double lack =
        part * debt.extent() * Math.max(arrears.unpaidShare(hour), 1 - arrears.paidShare(debt));
    return new Lack(
        lack * Math.max(rules.hoursPerPeriod(), 1), lack * debt.share() * rules.hoursPerPeriod());
  }

  private void correct(int period, long hour, long rows) {
    Delivery delivery = deliveries.get(period);
    Map<Long, Long> hours =
        corrected.computeIfAbsent(delivery.period(), any -> new HashMap<>(delivery.rowsByHour()));
    if (hours.merge(hour, rows, Long::sum) == 0) {
      hours.remove(hour);
    }
  }

  private long step(int period) {
    return deliveries.get(period).step();
  }
}
