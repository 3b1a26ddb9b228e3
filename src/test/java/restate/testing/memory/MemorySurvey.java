package restate.testing.memory;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Collectors;
import restate.model.Column;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.Partition;
import restate.model.PeriodHour;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.table.StoredTable;
import restate.table.TableSurvey;

/** Looks into a table in memory, whose event time must be a timestamp. */
record MemorySurvey(MemoryData data) implements TableSurvey {
  @Override
  public StoredTable description() {
    return data.describe();
  }

  @Override
  public List<Partition> partitions() {
    return data.partitionNames().stream().map(Partition::parse).toList();
  }

  @Override
  public SortedSet<String> processTimes() {
    return new TreeSet<>(Lists.transform(partitions(), Partition::period));
  }

  @Override
  public Map<Partition, Map<EventHour, Long>> countByHour(
      Collection<Partition> partitions, String column) {
    return Maps.toMap(
        partitions,
        partition ->
            rowsOf(partition).stream()
                .map(row -> Grain.HOUR.hourAt(Grain.HOUR.index((Instant) value(row, column))))
                .collect(groupingBy(hour -> hour, Collectors.counting())));
  }

  @Override
  public void readAt(RowShape shape, Collection<Instant> times, Function<String, RowSink> sinks) {
    Set<Long> seconds = times.stream().map(Instant::getEpochSecond).collect(toSet());
    for (Partition partition : partitions()) {
      for (List<Object> row : rowsOf(partition)) {
        if (seconds.contains(((Instant) value(row, shape.eventTime())).getEpochSecond())) {
          Object[] values = shape.columns().stream().map(one -> value(row, one.name())).toArray();
          sinks.apply(partition.period()).rows(RowBatch.of(0, Instant.EPOCH, values));
        }
      }
    }
  }

  private List<List<Object>> rowsOf(Partition partition) {
    List<String> values = new ArrayList<>(partition.values());
    values.add(partition.period());
    return data.partitions().get(new PeriodHour(values));
  }

  private Object value(List<Object> row, String column) {
    return row.get(Lists.transform(data.columns(), Column::name).indexOf(column));
  }
}
