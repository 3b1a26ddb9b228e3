package restate.table;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Sets;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.report.PeriodResult;

/**
 * One period's part in a plan.
 *
 * @param partitions the period's partitions, if the table is partitioned by period
 * @param possible where the period has rows, or an interrupted change may have put some
 * @param before the period's old row count in each event hour
 * @param after the period's new row count in each event hour that has not expired
 * @param appends whether the old rows stay, so that only the added ones are staged
 */
public record PeriodReplacement(
    PeriodChange change,
    SortedSet<Partition> partitions,
    SortedSet<PeriodHour> possible,
    SortedMap<PeriodHour, Long> before,
    SortedMap<PeriodHour, Long> after,
    boolean appends) {
  public static PeriodReplacement of(
      PeriodChange change,
      SortedSet<Partition> partitions,
      SortedMap<PeriodHour, Long> before,
      Ledger ledger) {
    SortedSet<PeriodHour> possible = new TreeSet<>(before.keySet());
    for (PeriodChange begun : ledger.period(change.period()).unfinished()) {
      possible.addAll(kept(begun, ledger).keySet());
    }
    return new PeriodReplacement(change, partitions, possible, before, kept(change, ledger), false);
  }

  /** Returns this replacement, for which only the rows that it adds have been staged. */
  public PeriodReplacement appending() {
    return new PeriodReplacement(change, partitions, possible, before, after, true);
  }

  public PeriodId period() {
    return change.period();
  }

  public Version version() {
    return change.version();
  }

  /** Returns this replacement, after which it and these periods are checked for duplicates. */
  public PeriodReplacement affectingItselfAnd(List<PeriodId> others) {
    List<PeriodId> periods = Stream.concat(others.stream(), Stream.of(period())).toList();
    return making(change.affecting(periods));
  }

  /** Returns this replacement of the rows that the table was found to have. */
  public PeriodReplacement replacing(SortedMap<PeriodHour, Long> rows) {
    SortedSet<PeriodHour> held = new TreeSet<>(Sets.union(rows.keySet(), possible));
    return new PeriodReplacement(change, partitions, held, rows, after, appends);
  }

  /** Returns this replacement with its version numbered after that one. */
  public PeriodReplacement following(Version earlier) {
    Version next = change.version().as(earlier.number() + 1, change.version().kind());
    return making(
        new PeriodChange(next, change.replace(), change.taken(), change.forgotten())
            .affecting(change.affects()));
  }

  public static List<String> periods(List<PeriodReplacement> replacements) {
    return replacements.stream().map(one -> one.period().digits()).toList();
  }

  /** Returns where the period may have rows, before the replacement or after it. */
  public Set<PeriodHour> touched() {
    return Sets.union(possible, after.keySet());
  }

  public static Set<PeriodHour> touched(List<PeriodReplacement> replacements) {
    return replacements.stream()
        .flatMap(one -> one.touched().stream())
        .collect(toCollection(TreeSet::new));
  }

  /** Returns what the report will say of the period, once it is committed. */
  public PeriodResult result(boolean recovered, Function<String, PeriodResult.Source> origin) {
    return PeriodResult.of(version(), sum(after), rowsBefore(), recovered, origin);
  }

  public long rowsBefore() {
    return sum(before);
  }

  /** Returns the hours that change. A straggler only adds rows, so equal counts mean no change. */
  public List<EventHour> changedHours() {
    return touched().stream()
        .filter(key -> !onlyAddsRows() || !Objects.equals(before.get(key), after.get(key)))
        .flatMap(key -> key.hour().stream())
        .toList();
  }

  /** Returns true for a straggler that changes no row that was there. */
  public boolean onlyAddsRows() {
    return version().kind() == Version.Kind.STRAGGLER && version().onlyAddsRows();
  }

  /** Returns true if these counts give the period more rows in an hour than it should have. */
  public boolean isExceededBy(Map<PeriodHour, Long> counts) {
    return counts.entrySet().stream()
        .filter(count -> count.getKey().period().equals(period().digits()))
        .anyMatch(count -> count.getValue() > before.getOrDefault(count.getKey(), 0L));
  }

  private PeriodReplacement making(PeriodChange other) {
    return new PeriodReplacement(other, partitions, possible, before, after, appends);
  }

  private static SortedMap<PeriodHour, Long> kept(PeriodChange change, Ledger ledger) {
    return PeriodHour.rows(change.period(), ledger.cutoffs().kept(change.version()));
  }

  private static long sum(Map<PeriodHour, Long> rows) {
    return rows.values().stream().mapToLong(Long::longValue).sum();
  }
}
