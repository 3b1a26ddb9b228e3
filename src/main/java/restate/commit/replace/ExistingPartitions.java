package restate.commit.replace;

import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import restate.archive.PeriodRequest;
import restate.error.Refusal;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.table.EventTable;
import restate.table.PeriodReplacement;
import restate.table.TableDefinition;
import restate.table.TableRowCounts;

/** Finds what the table holds of a period that is about to be replaced. */
record ExistingPartitions(Ledger ledger, EventTable table, ZoneId zone) {
  /** How many hours before a new period shared partitions are searched for rows of that period. */
  private static final int HOURS_SEARCHED = 48;

  /** The same for each load's own search, where column keys give an hour many partitions. */
  private static final int WIDE_HOURS_SEARCHED = 1;

  /** A period's own partitions, if the layout has such, and its row count in each hour. */
  record Held(SortedSet<Partition> partitions, SortedMap<PeriodHour, Long> rows) {}

  Held of(PeriodRequest request) {
    PeriodHistory history = ledger.period(request.period());
    SortedMap<PeriodHour, Long> rows = TableRowCounts.recorded(ledger, request.period());
    if (request.kind().isAddition()
        && history.unfinished().isEmpty()
        && table.exists()
        && (!table.definition().hasPosition()
            || history.current().filter(Version::isOfFirstRelease).isPresent())) {
      checkNoMoreThanRecorded(request.period(), rows);
    }
    if (!table.isPartitionedByPeriod()) {
      return new Held(new TreeSet<>(), rows);
    }
    SortedSet<Partition> listed = table.newScan().partitions(Optional.of(request.period()));
    if (isUnknown(request.period()) && !listed.isEmpty()) {
      rows = table.newScan().count(List.of(request.period().digits()));
      checkMayReplace(request, rows);
    }
    return new Held(listed, rows);
  }

  /**
   * Counts the rows in shared partitions for the periods that the ledger does not know. An hourly
   * load into a table that the ledger owns must not scan all of it, so it looks only at the likely
   * hours.
   */
  SortedMap<PeriodHour, Long> unrecorded(List<PeriodReplacement> replacements) {
    List<PeriodReplacement> unknown =
        replacements.stream()
            .filter(one -> isUnknown(one.period()) || isFirstReprocess(one))
            .toList();
    if (unknown.isEmpty() || table.isPartitionedByPeriod() || !table.exists()) {
      return new TreeMap<>();
    }
    boolean everywhere =
        ledger.binding().isEmpty()
            || unknown.stream().anyMatch(one -> one.version().kind() != Version.Kind.LOAD);
    int hours = table.shape().keys().columnKeys().isEmpty() ? HOURS_SEARCHED : WIDE_HOURS_SEARCHED;
    return (everywhere ? table.newScan() : table.newScan().within(likely(unknown, hours)))
        .count(PeriodReplacement.periods(unknown));
  }

  static void checkMayReplace(PeriodRequest request, Map<PeriodHour, Long> unrecorded) {
    if (request.kind() == Version.Kind.LOAD && !unrecorded.isEmpty()) {
      throw new Refusal(
          "The table has rows for "
              + request.period()
              + " that the ledger does not know.\nKeep them: restate adopt\nOr replace them: restate reprocess --process-time "
              + request.period());
    }
  }

  /**
   * Fails if the table has more rows than the ledger records. Release 0.1.0 set no position, so
   * counts are the only sign that it made a change which this ledger lacks.
   */
  private void checkNoMoreThanRecorded(PeriodId period, SortedMap<PeriodHour, Long> recorded) {
    List<PeriodHour> where =
        Stream.concat(recorded.keySet().stream(), near(period, HOURS_SEARCHED)).toList();
    SortedMap<PeriodHour, Long> found =
        table.newScan().within(where).count(List.of(period.digits()));
    for (Map.Entry<PeriodHour, Long> count : found.entrySet()) {
      if (count.getValue() > recorded.getOrDefault(count.getKey(), 0L)
          && count.getKey().hour().map(ledger.cutoffs()::keeps).orElse(true)) {
        TableDefinition<?> definition = table.definition();
        if (!definition.hasPosition()) {
          throw definition.olderThanTable(
              "Period " + period + " has rows that the ledger does not know");
        }
        throw new Refusal(
            "The table has rows for "
                + period
                + " that the ledger does not know, and a straggler would remove them.\nKeep them: restate adopt --take-over\nOr replace them: restate reprocess --process-time "
                + period);
      }
    }
  }

  /** Returns the hours in which shared partitions most likely have rows of these periods. */
  Set<PeriodHour> likely(List<PeriodReplacement> replacements) {
    return likely(replacements, HOURS_SEARCHED);
  }

  private Set<PeriodHour> likely(List<PeriodReplacement> replacements, int hoursBefore) {
    Set<PeriodHour> likely = new TreeSet<>(PeriodReplacement.touched(replacements));
    replacements.forEach(one -> near(one.period(), hoursBefore).forEach(likely::add));
    return likely;
  }

  private Stream<PeriodHour> near(PeriodId period, int hoursBefore) {
    Grain grain = table.shape().grain();
    long own = grain.index(period.start(zone));
    return LongStream.rangeClosed(own - hoursBefore, own)
        .mapToObj(hour -> PeriodHour.of(grain.hourAt(hour), period));
  }

  /** An intent does not say where unknown rows were found, so each try must look for them again. */
  private boolean isFirstReprocess(PeriodReplacement one) {
    return one.version().kind() != Version.Kind.LOAD
        && ledger.period(one.period()).versions().isEmpty();
  }

  private boolean isUnknown(PeriodId period) {
    PeriodHistory history = ledger.period(period);
    return history.versions().isEmpty() && history.unfinished().isEmpty();
  }
}
