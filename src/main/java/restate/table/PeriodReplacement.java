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
import restate.config.ReplaceMode;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.report.PeriodResult;

/**
 * One period's part in a plan.
 *
 * @param existing the period's partitions in Hive
 * @param orphans folders that an interrupted statement may have left without a partition
 * @param before the period's old row count in each partition
 * @param after the period's new row count in each partition that has not expired
 * @param appends whether the old rows stay, so that only the added ones are staged
 */
public record PeriodReplacement(
    PeriodChange change,
    SortedSet<Partition> existing,
    SortedSet<Partition> orphans,
    SortedMap<Partition, Long> before,
    SortedMap<Partition, Long> after,
 boolean appends) {

  public static PeriodReplacement of(
      PeriodChange change,
      SortedSet<Partition> existing,
      SortedMap<Partition, Long> before,
      Ledger ledger) {
    SortedSet<Partition> orphans = orphans(ledger.period(change.period()), existing);
    SortedMap<Partition, Long> after =
        Partition.rows(change.period(), ledger.cutoffs().kept(change.version()));
    return new PeriodReplacement(change, existing, orphans, before, after, false);
  }

  /** Returns this replacement, for which only the rows that it adds have been staged. */
  public PeriodReplacement appending() {
    return new PeriodReplacement(change, existing, orphans, before, after, true);
  }

  public PeriodId period() {
    return change.period();
  }

  public Version version() {
    return change.version();
  }

  /** Returns this replacement, after which its own duplicates must be checked again. */
  public PeriodReplacement affectingItself() {
    List<PeriodId> periods = Stream.concat(change.affects().stream(), Stream.of(period())).toList();
    return new PeriodReplacement(change.affecting(periods), existing, orphans, before, after, appends);
  }

  /** Returns this replacement of the rows that Hive was found to have. */
  public PeriodReplacement replacing(SortedMap<Partition, Long> rows) {
    SortedSet<Partition> held = new TreeSet<>(Sets.union(rows.keySet(), existing));
    return new PeriodReplacement(
        change, held, new TreeSet<>(Sets.difference(orphans, held)), rows, after, appends);
  }

  /** Returns this replacement with its version numbered after that one. */
  public PeriodReplacement following(Version earlier) {
    Version next = change.version().as(earlier.number() + 1, change.version().kind());
    PeriodChange renumbered =
        new PeriodChange(next, change.replace(), change.taken(), change.forgotten())
            .affecting(change.affects());
    return new PeriodReplacement(renumbered, existing, orphans, before, after, appends);
  }

  public static List<String> periods(List<PeriodReplacement> replacements) {
    return replacements.stream().map(one -> one.period().digits()).toList();
  }

  /** Returns the partitions that get rows, period by period. */
  public static List<Partition> filled(List<PeriodReplacement> replacements) {
    return replacements.stream().flatMap(one -> one.after().keySet().stream()).toList();
  }

  /** Returns where the periods may have rows, before the replacement or after it. */
  public static Set<Partition> touched(List<PeriodReplacement> replacements) {
    return replacements.stream()
        .flatMap(one -> Sets.union(one.existing(), one.after().keySet()).stream())
        .collect(toCollection(TreeSet::new));
  }

  /** Returns what the report will say of the period, once it is committed. */
  public PeriodResult result(boolean recovered, Function<String, PeriodResult.Source> origin) {
    return PeriodResult.of(version(), sum(after), sum(before), recovered, origin);
  }

  private static long sum(Map<Partition, Long> rows) {
    return rows.values().stream().mapToLong(Long::longValue).sum();
  }

  private static SortedMap<Partition, Long> partitions(Version version) {
    return Partition.rows(version.processTime(), version.hours());
  }

  private static SortedSet<Partition> orphans(PeriodHistory history, Set<Partition> existing) {
    SortedSet<Partition> orphans = new TreeSet<>();
    for (PeriodChange change : history.unfinished()) {
      orphans.addAll(partitions(change.version()).keySet());
      history.current().ifPresent(version -> orphans.addAll(partitions(version).keySet()));
    }
    orphans.removeAll(existing);
    return orphans;
  }

  public Set<Partition> droppedFirst() {
    return change.replace() == ReplaceMode.DROP ? Sets.union(existing, orphans) : orphans;
  }

  /** Returns the partitions that get new rows without being dropped first. */
  public Set<Partition> overwritten() {
    return change.replace() == ReplaceMode.DROP
        ? Set.of()
        : Sets.intersection(existing, after().keySet());
  }

  public Set<Partition> droppedLast() {
    return change.replace() == ReplaceMode.DROP
        ? Set.of()
        : Sets.difference(existing, after().keySet());
  }

  /** Returns the hours that change. A straggler only adds rows, so equal counts mean no change. */
  public List<EventHour> changedHours() {
    return Stream.of(before.keySet(), existing, orphans, after.keySet())
        .flatMap(Set::stream)
        .filter(key -> !onlyAddsRows() || !Objects.equals(before.get(key), after.get(key)))
        .flatMap(partition -> partition.hour().stream())
        .toList();
  }

  /** Returns true for a straggler that changes no row that was there. */
  public boolean onlyAddsRows() {
    return version().kind() == Version.Kind.STRAGGLER && version().onlyAddsRows();
  }

  /** Returns true if these counts give the period more rows in a partition than it should have. */
  public boolean isExceededBy(Map<Partition, Long> counts) {
    return counts.entrySet().stream()
        .filter(count -> count.getKey().period().equals(period().digits()))
        .anyMatch(count -> count.getValue() > before.getOrDefault(count.getKey(), 0L));
  }
}
