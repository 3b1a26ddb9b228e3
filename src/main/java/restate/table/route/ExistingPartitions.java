package restate.table.route;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import restate.error.Refusal;
import restate.input.archive.PeriodRequest;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.table.HiveTable;
import restate.table.PeriodReplacement;

/** Finds what the table holds of a period that is about to be replaced. */
public final class ExistingPartitions {
  /** How far before a new period an acid table is searched for rows that claim to be of it. */
  private static final int HOURS_SEARCHED = 48;

  private final Ledger ledger;
  private final ZoneId zone;
  private final HiveTable target;

  /** The period's partitions, and its rows in each. */
  public record Held(SortedSet<Partition> partitions, SortedMap<Partition, Long> rows) {}

  public ExistingPartitions(Ledger ledger, HiveTable target, ZoneId zone) {
    this.ledger = ledger;
    this.target = target;
    this.zone = zone;
  }

  /** An acid table has no partition that names a period, so there the ledger is asked. */
  public Held of(PeriodRequest order) {
    PeriodHistory history = ledger.period(order.period());
    SortedMap<Partition, Long> rows = history.current().map(this::kept).orElseGet(TreeMap::new);
    if (order.kind() == Version.Kind.STRAGGLER
        && history.unfinished().isEmpty()
        && target.exists()
        && (!target.hasPosition()
            || history.current().filter(Version::isOfFirstRelease).isPresent())) {
      checkNoMoreThanRecorded(order.period(), rows);
    }
    if (!target.layout().isPartitionedByPeriod()) {
      SortedSet<Partition> possible = new TreeSet<>(rows.keySet());
      history.unfinished().forEach(change -> possible.addAll(kept(change.version()).keySet()));
      return new Held(possible, rows);
    }
    SortedSet<Partition> listed = target.partitions(Optional.of(order.period()));
    if (isUnknown(order) && !listed.isEmpty()) {
      rows = target.queries().count(target.sql(), List.of(order.period().digits()));
      checkMayReplace(order, rows);
    }
    return new Held(listed, rows);
  }

  /**
   * The rows that an acid table has of those periods that the ledger has never heard of. The hourly
   * load of a table that the ledger owns must not scan all of it, and looks at the likely hours.
   */
  public SortedMap<Partition, Long> unrecorded(List<PeriodReplacement> replacements) {
    List<PeriodReplacement> unknown =
        replacements.stream()
            .filter(one -> isUnknown(one.order()) || isFirstReprocess(one.order()))
            .toList();
    if (unknown.isEmpty() || target.layout().isPartitionedByPeriod() || !target.exists()) {
      return new TreeMap<>();
    }
    boolean everywhere =
        ledger.binding().isEmpty()
            || unknown.stream().anyMatch(one -> one.order().kind() != Version.Kind.LOAD);
    return target
        .queries()
        .count(
            everywhere
                ? target.sql()
                : target.sql().within(unknown.stream().flatMap(this::likely).toList()),
            unknown.stream().map(one -> one.order().period().digits()).toList());
  }

  public static void checkMayReplace(PeriodRequest order, Map<Partition, Long> unrecorded) {
    if (order.kind() == Version.Kind.LOAD && !unrecorded.isEmpty()) {
      throw new Refusal(
          "Hive has rows for "
              + order.period()
              + " that the ledger does not know.\nKeep them: restate adopt\nOr replace them: restate reprocess --process-time "
              + order.period());
    }
  }

  /**
   * Release 0.1.0 set no position, so counts are the only sign of a change of its that the ledger
   * lacks.
   */
  private void checkNoMoreThanRecorded(ProcessTime period, SortedMap<Partition, Long> recorded) {
    SortedMap<Partition, Long> found =
        target
            .queries()
            .count(
                target
                    .sql()
                    .within(Stream.concat(recorded.keySet().stream(), near(period)).toList()),
                List.of(period.digits()));
    found.forEach(
        (partition, rows) -> {
          if (rows > recorded.getOrDefault(partition, 0L)
              && partition.hour().map(ledger.cutoffs()::keeps).orElse(true)) {
            throw target.hasPosition()
                ? new Refusal(
                    "Hive has rows for "
                        + period
                        + " that the ledger does not know, and a straggler would remove them.\nKeep them: restate adopt --take-over\nOr replace them: restate reprocess --process-time "
                        + period)
                : target.olderThanTable(
                    "Period " + period + " has rows that the ledger does not know");
          }
        });
  }

  private Stream<Partition> likely(PeriodReplacement replacement) {
    return Stream.concat(replacement.after().keySet().stream(), near(replacement.order().period()));
  }

  private Stream<Partition> near(ProcessTime period) {
    Grain grain = target.shape().grain();
    long own = grain.index(period.start(zone));
    return LongStream.rangeClosed(own - HOURS_SEARCHED, own)
        .mapToObj(hour -> Partition.of(grain.hourAt(hour), period));
  }

  /** An intent does not say where unknown rows were found, so each try must look for them again. */
  private boolean isFirstReprocess(PeriodRequest order) {
    return order.kind() != Version.Kind.LOAD && ledger.period(order.period()).versions().isEmpty();
  }

  private boolean isUnknown(PeriodRequest order) {
    PeriodHistory history = ledger.period(order.period());
    return history.versions().isEmpty() && history.unfinished().isEmpty();
  }

  private SortedMap<Partition, Long> kept(Version version) {
    return Partition.rows(version.processTime(), ledger.cutoffs().kept(version));
  }
}
