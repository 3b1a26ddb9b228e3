package restate.table.iceberg.scan;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Streams;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.model.Row;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.rows.convert.IsoTimes;
import restate.table.StoredTable;
import restate.table.TableSurvey;

/** Looks into an Iceberg table that may be another job's. */
public record IcebergSurvey(Supplier<Table> current, StoredTable description)
    implements TableSurvey {
  /** The table has no keys, so it has no partitions that keys would name. */
  @Override
  public List<Partition> partitions() {
    return List.of();
  }

  @Override
  public Map<Partition, Map<EventHour, Long>> countByHour(
      Collection<Partition> partitions, String column) {
    return Map.of();
  }

  @Override
  public SortedSet<String> processTimes() {
    SortedSet<String> found = new TreeSet<>();
    RowShape shape =
        new RowShape(List.of(), PartitionKeys.PROCESS_TIME, Grain.HOUR, description.limits());
    SnapshotReader reader = new SnapshotReader(current.get(), shape);
    reader.forEachFile(Expressions.alwaysTrue(), task -> found.addAll(reader.periodsIn(task)));
    return found;
  }

  @Override
  public void readAt(RowShape shape, Collection<Instant> times, Function<String, RowSink> sinks) {
    Set<Long> seconds = times.stream().map(Instant::getEpochSecond).collect(toSet());
    SnapshotReader reader = new SnapshotReader(current.get(), shape);
    int column = shape.indexOf(shape.eventTime());
    List<PeriodHour> hours =
        times.stream()
            .map(
                time ->
                    shape.hourOf(shape.grain().hourAt(shape.grain().index(time)).keys(), "", ""))
            .toList();
    Predicate<Row> isWanted =
        row ->
            IsoTimes.ofEventTime(row.values()[column])
                .filter(time -> seconds.contains(time.getEpochSecond()))
                .isPresent();
    reader.forEachFile(
        reader.filters().hours(hours),
        task ->
            reader.read(
                task,
                shape.columns(),
                any -> true,
                hour ->
                    rows ->
                        sinks
                            .apply(hour.period())
                            .rows(RowBatch.of(Streams.stream(rows).filter(isWanted).toList()))));
  }
}
