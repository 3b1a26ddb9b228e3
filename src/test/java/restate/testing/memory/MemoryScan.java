package restate.testing.memory;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import restate.model.ErasedValues;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.PrivacyRules;
import restate.model.Row;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.rows.convert.IsoTimes;
import restate.table.ClearValues;
import restate.table.TableScan;
import restate.testing.HandMadeTable;

/** A choice of the rows of a table in memory, as they are at each call. */
record MemoryScan(Supplier<MemoryData> data, RowShape shape, Optional<EventHour> cutoff)
    implements TableScan {
  @Override
  public boolean isPartitionedByPeriod() {
    return true;
  }

  @Override
  public TableScan within(Collection<PeriodHour> partitions) {
    return this;
  }

  @Override
  public TableScan from(Optional<EventHour> hour) {
    return new MemoryScan(
        data, shape, Stream.concat(cutoff.stream(), hour.stream()).max(Comparator.naturalOrder()));
  }

  @Override
  public SortedSet<Partition> partitions(Optional<PeriodId> period) {
    return data.get().partitions().keySet().stream()
        .filter(hour -> period.stream().allMatch(one -> one.digits().equals(hour.period())))
        .map(HandMadeTable::partitionOf)
        .collect(toCollection(TreeSet::new));
  }

  @Override
  public SortedMap<PeriodHour, Long> count(Collection<String> periods) {
    return countWhere(periods::contains);
  }

  @Override
  public SortedMap<PeriodHour, Long> countAll(Optional<PeriodRange> range) {
    return countWhere(
        period ->
            range.stream()
                .allMatch(
                    some ->
                        Range.closed(some.first().digits(), some.last().digits())
                            .contains(period)));
  }

  @Override
  public Map<String, List<Instant>> newestEvents(Collection<String> periods) {
    int column = shape.indexOf(shape.eventTime());
    Map<String, List<Instant>> newest = new TreeMap<>();
    Maps.filterKeys(rows(), partition -> periods.contains(partition.period()))
        .forEach(
            (partition, rows) ->
                rows.stream()
                    .flatMap(row -> time(row.get(column)).stream())
                    .max(Comparator.naturalOrder())
                    .ifPresent(
                        time ->
                            newest
                                .computeIfAbsent(partition.period(), any -> new ArrayList<>())
                                .add(time)));
    return newest;
  }

  @Override
  public Map<String, Long> countRowsWith(ErasedValues values) {
    int column = shape.indexOf(values.column());
    Map<String, Long> counts = new TreeMap<>();
    data.get()
        .partitions()
        .forEach(
            (partition, rows) ->
                rows.stream()
                    .filter(
                        row ->
                            row.get(column) != null && values.contains(row.get(column).toString()))
                    .forEach(row -> counts.merge(partition.period(), 1L, Long::sum)));
    return counts;
  }

  @Override
  public SortedSet<String> partitionsWith(ErasedValues values, Predicate<String> periods) {
    int column = shape.indexOf(values.column());
    return rows().entrySet().stream()
        .filter(entry -> periods.test(entry.getKey().period()))
        .filter(
            entry ->
                entry.getValue().stream()
                    .map(row -> row.get(column))
                    .anyMatch(value -> value != null && values.contains(value.toString())))
        .map(entry -> shape.keys().path(HandMadeTable.partitionOf(entry.getKey())))
        .collect(toCollection(TreeSet::new));
  }

  @Override
  public List<PeriodId> periodsWithClearValues(PrivacyRules rules, List<String> periods) {
    return rows().entrySet().stream()
        .filter(entry -> periods.contains(entry.getKey().period()))
        .filter(entry -> entry.getValue().stream().anyMatch(row -> hasClearValue(rules, row)))
        .map(entry -> new PeriodId(entry.getKey().period()))
        .distinct()
        .toList();
  }

  SortedMap<PeriodHour, List<List<Object>>> rows() {
    return Maps.filterKeys(
        data.get().partitions(),
        partition -> partition.eventKey().compareTo(cutoff.map(EventHour::digits).orElse("")) >= 0);
  }

  private SortedMap<PeriodHour, Long> countWhere(Predicate<String> period) {
    return new TreeMap<>(
        Maps.transformValues(
            Maps.filterEntries(
                rows(),
                entry -> period.test(entry.getKey().period()) && !entry.getValue().isEmpty()),
            rows -> (long) rows.size()));
  }

  private boolean hasClearValue(PrivacyRules rules, List<Object> row) {
    return Streams.zip(
            shape.columns().stream(),
            row.stream(),
            (column, value) -> value != null && ClearValues.mayBe(rules, column.name(), value))
        .anyMatch(clear -> clear);
  }

  private static Optional<Instant> time(Object value) {
    return value instanceof String text
        ? IsoTimes.fromHive(text)
        : Optional.ofNullable((Instant) value);
  }

  @Override
  public void read(Collection<String> periods, Function<PeriodHour, RowSink> sinks) {
    Maps.filterEntries(
            rows(),
            entry -> periods.contains(entry.getKey().period()) && !entry.getValue().isEmpty())
        .forEach(
            (partition, rows) -> {
              Instant start = partition.hour().map(EventHour::start).orElse(Instant.EPOCH);
              sinks
                  .apply(partition)
                  .rows(
                      RowBatch.of(
                          rows.stream().map(row -> new Row(0, start, row.toArray())).toList()));
            });
  }
}
