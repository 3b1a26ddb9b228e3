package restate.testing.memory;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.LayoutName;
import restate.model.PeriodHour;
import restate.model.StorageFormat;
import restate.model.StorageLimits;
import restate.table.StoredTable;

/**
 * The columns, properties and rows of one table in memory. A row has a value for each column, of
 * the class that the readers give. Tests change it as somebody would who goes around restate.
 */
public final class MemoryData {
  private final List<Column> columns;
  private final List<String> keys;
  private final Map<String, String> properties = new ConcurrentHashMap<>();
  private final NavigableMap<PeriodHour, List<List<Object>>> partitions =
      new ConcurrentSkipListMap<>();
  private final Set<String> touched = ConcurrentHashMap.newKeySet();
  private final AtomicInteger appends = new AtomicInteger();

  public MemoryData(List<Column> columns, List<String> keys) {
    this.columns = new CopyOnWriteArrayList<>(columns);
    this.keys = keys;
  }

  /** Returns the properties, which the caller may change. */
  public Map<String, String> properties() {
    return properties;
  }

  public NavigableMap<PeriodHour, List<List<Object>>> partitions() {
    return Collections.unmodifiableNavigableMap(partitions);
  }

  /** Returns the partitions as SHOW PARTITIONS names them. */
  public List<String> partitionNames() {
    return partitions.keySet().stream()
        .map(
            partition ->
                Streams.zip(
                        keys.stream(),
                        partition.values().stream(),
                        (key, value) -> key + "=" + value)
                    .collect(joining("/")))
        .toList();
  }

  /** Adds rows to a partition, which need not exist. */
  public void insert(PeriodHour partition, List<List<Object>> rows) {
    touched.add(partition.period());
    add(partition, rows);
  }

  /** Returns how many times a period has been added to, and not replaced. */
  public int appends() {
    return appends.get();
  }

  public void drop(Predicate<PeriodHour> which) {
    partitions.keySet().stream()
        .filter(which)
        .forEach(partition -> touched.add(partition.period()));
    partitions.keySet().removeIf(which);
  }

  /** Appends the column, or widens the one that has its name. */
  public void alter(Column column) {
    int found = Iterables.indexOf(columns, old -> old.name().equals(column.name()));
    int at = found < 0 ? columns.size() : found;
    if (found < 0) {
      columns.add(column);
    } else {
      columns.set(at, column);
    }
    partitions.replaceAll((partition, rows) -> rows.stream().map(row -> altered(row, at)).toList());
  }

  List<Column> columns() {
    return columns;
  }

  List<String> keys() {
    return keys;
  }

  /** Replaces all rows of a period. */
  void replace(String period, Map<PeriodHour, List<List<Object>>> rows) {
    partitions.putAll(rows);
    partitions
        .keySet()
        .removeIf(partition -> partition.period().equals(period) && !rows.containsKey(partition));
    touched.remove(period);
  }

  /** Adds rows to a period, which stays untouched. */
  void append(Map<PeriodHour, List<List<Object>>> rows) {
    appends.incrementAndGet();
    Maps.filterValues(rows, some -> !some.isEmpty()).forEach(this::add);
  }

  /** Returns true if anything has changed the period's rows since they were last replaced. */
  boolean isTouched(String period) {
    return touched.contains(period);
  }

  StoredTable describe() {
    Map<String, String> types = new LinkedHashMap<>();
    columns.forEach(column -> types.put(column.name(), column.type().toString()));
    return new Description(types, Maps.toMap(keys, key -> "string"), Map.copyOf(properties));
  }

  private void add(PeriodHour partition, List<List<Object>> rows) {
    partitions.merge(
        partition, rows, (old, more) -> Stream.concat(old.stream(), more.stream()).toList());
  }

  private List<Object> altered(List<Object> row, int at) {
    List<Object> values = Arrays.asList(Arrays.copyOf(row.toArray(), columns.size()));
    values.set(at, widened(values.get(at), columns.get(at).type()));
    return values;
  }

  private static Object widened(Object value, ColumnType type) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case DOUBLE -> Double.valueOf(value.toString());
      case DECIMAL -> new BigDecimal(value.toString()).setScale(type.scale());
      case ARRAY -> ((List<?>) value).stream().map(one -> widened(one, type.part(0))).toList();
      case MAP ->
          new LinkedHashMap<>(
              Maps.transformValues((Map<?, ?>) value, one -> widened(one, type.part(1))));
      case STRUCT -> {
        Map<String, Object> fields = new LinkedHashMap<>();
        type.parts()
            .forEach(
                field ->
                    fields.put(
                        field.name(),
                        widened(((Map<?, ?>) value).get(field.name()), field.type())));
        yield fields;
      }
      default -> value;
    };
  }

  private record Description(
      Map<String, String> columns, Map<String, String> keys, Map<String, String> properties)
      implements StoredTable {
    @Override
    public String location() {
      return "";
    }

    @Override
    public LayoutName layout() {
      return LayoutName.PARTITIONED;
    }

    @Override
    public StorageLimits limits() {
      return StorageLimits.of(StorageFormat.ORC);
    }

    @Override
    public Optional<String> whyNotWritable() {
      return Optional.empty();
    }
  }
}
