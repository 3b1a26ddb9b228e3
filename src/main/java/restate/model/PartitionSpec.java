package restate.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table's partition keys in order, without the process time.
 *
 * <p>Together, the time keys spell the first digits of the event hour, such as {@code 20170111} for
 * a day. Those digits are a partition's <i>time</i>. Its <i>event key</i> is one ASCII text for all
 * of its values: the time, and then a slash and the escaped value for each column key.
 */
public record PartitionSpec(List<PartitionKey> keys) {
  private static final PartitionSpec BY_HOUR = usual(Grain.HOUR);
  private static final PartitionSpec BY_DAY = usual(Grain.DAY);

  public PartitionSpec {
    keys = List.copyOf(keys);
    if (keys.isEmpty() || keys.stream().map(PartitionKey::name).distinct().count() < keys.size()) {
      throw new IllegalArgumentException("it needs at least one key, and each name only once");
    }
    Set<KeyPattern.Field> fields = fields(keys);
    for (KeyPattern.Field field : List.of(KeyPattern.Field.values()).subList(0, fields.size())) {
      if (!fields.contains(field)) {
        throw new IllegalArgumentException(
            "no key has " + field + ", so the time cannot be parsed back from the others");
      }
    }
  }

  /** Returns the keys of a table for which none were chosen. */
  public static PartitionSpec of(Grain grain) {
    return grain == Grain.HOUR ? BY_HOUR : BY_DAY;
  }

  public List<String> names() {
    return Lists.transform(keys, PartitionKey::name);
  }

  public List<PartitionKey> timeKeys() {
    return keys.stream().filter(PartitionKey::isTime).toList();
  }

  public List<PartitionKey> columnKeys() {
    return keys.stream().filter(key -> !key.isTime()).toList();
  }

  /** Returns the fields that the time keys have between them, from the year on. */
  public List<KeyPattern.Field> fields() {
    return List.copyOf(fields(keys));
  }

  /** Returns how many digits a partition's time has: 10 for an hour, and 0 with no time key. */
  public int precision() {
    return fields().stream().mapToInt(field -> field.end).max().orElse(0);
  }

  /** Gives each column key the type that its column has among these. */
  public PartitionSpec withTypesOf(List<Column> columns) {
    Map<String, Column> byName = Maps.uniqueIndex(columns, Column::name);
    return new PartitionSpec(
        Lists.transform(
            keys,
            key ->
                key.isTime()
                    ? key
                    : key.withType(byName.getOrDefault(key.name(), key.column()).type())));
  }

  /** Returns the other columns in their order, and then those that are keys. */
  public List<Column> arrange(List<Column> columns, StorageLimits limits) {
    // These keys only stand for an Iceberg table's event hour, and a column may have such a name.
    if (limits.iceberg()) {
      return columns;
    }
    return Stream.concat(
            columns.stream().filter(column -> !names().contains(column.name())),
            columnKeys().stream().map(PartitionKey::column))
        .toList();
  }

  /** Returns the time of the partitions that have this event hour's rows. */
  public String timeOf(EventHour hour) {
    return hour.digits().substring(0, precision());
  }

  /** Returns a partition's time, or empty if its values are not those of any time. */
  public Optional<String> timeOf(Partition partition) {
    return timeOf(timeValues(partition));
  }

  /** Does the same for the values of the time keys alone. */
  public Optional<String> timeOf(List<String> values) {
    List<PartitionKey> timeKeys = timeKeys();
    char[] digits = new char[precision()];
    for (int at = 0; at < timeKeys.size(); at++) {
      KeyPattern pattern = requireNonNull(timeKeys.get(at).time());
      String value = timeKeys.get(at).padded(values.get(at));
      if (value.length() != pattern.width()) {
        return Optional.empty();
      }
      for (KeyPattern.Field field : pattern.fields()) {
        int from = pattern.indexOf(field);
        value.getChars(from, from + field.end - field.start, digits, field.start);
      }
    }
    return Optional.of(new String(digits))
        .filter(PartitionSpec::isTime)
        .filter(time -> Lists.transform(timeKeys, key -> key.format(time)).equals(values));
  }

  /** Returns the first event hour of a partition, or empty if its keys spell none. */
  public Optional<EventHour> startOf(Partition partition, Grain grain) {
    return timeOf(partition)
        .filter(time -> !time.isEmpty())
        .map(time -> grain.hourAt(grain.index(start(time))));
  }

  /** Returns true if all of the partition is before this event hour. */
  public boolean isBefore(Partition partition, EventHour hour) {
    return timeOf(partition).filter(time -> time.compareTo(timeOf(hour)) < 0).isPresent();
  }

  /** Returns the first event hour of the partitions that have this one. */
  public EventHour roundDown(EventHour hour, Grain grain) {
    return grain.hourAt(grain.index(start(timeOf(hour))));
  }

  /** Returns the event times that the partitions of this time cover. */
  public static Range<Instant> span(String time) {
    if (time.isEmpty()) {
      return Range.all();
    }
    ChronoUnit unit =
        switch (time.length()) {
          case 4 -> ChronoUnit.YEARS;
          case 6 -> ChronoUnit.MONTHS;
          case 8 -> ChronoUnit.DAYS;
          default -> ChronoUnit.HOURS;
        };
    return Range.closedOpen(
        start(time), start(time).atOffset(ZoneOffset.UTC).plus(1, unit).toInstant());
  }

  public List<String> timeValues(Partition partition) {
    return IntStream.range(0, keys.size())
        .filter(at -> keys.get(at).isTime())
        .mapToObj(partition.values()::get)
        .toList();
  }

  /** Returns the values of the column keys in a partition, in their columns' types. */
  public List<@Nullable Object> columnValues(Partition partition) {
    List<@Nullable Object> values = new ArrayList<>();
    columnKeys().forEach(key -> values.add(key.parse(partition.values().get(keys.indexOf(key)))));
    return values;
  }

  /** Returns the event key of a row of this time, whose key columns have these values. */
  public static String eventKey(String time, List<@Nullable Object> columnValues) {
    StringBuilder key = new StringBuilder(time);
    columnValues.forEach(
        value -> key.append('/').append(URLEncoder.encode(PartitionKey.spell(value), UTF_8)));
    return key.toString();
  }

  /** Returns the partition with this event key. The period is empty unless it is a key. */
  public Partition partition(String eventKey, String period) {
    Iterator<String> parts = Splitter.on('/').split(eventKey).iterator();
    String time = parts.next();
    List<String> values = new ArrayList<>();
    for (PartitionKey key : keys) {
      values.add(key.isTime() ? key.format(time) : URLDecoder.decode(parts.next(), UTF_8));
    }
    return new Partition(values, period);
  }

  /** Returns a partition's name, which is also its usual folder below the table's. */
  public String path(Partition partition) {
    List<String> pairs = new ArrayList<>();
    for (PartitionKey key : keys) {
      pairs.add(Partition.folderName(key.name(), partition.values().get(pairs.size())));
    }
    if (!partition.period().isEmpty()) {
      pairs.add(Partition.folderName(PartitionKeys.PROCESS_TIME, partition.period()));
    }
    return String.join("/", pairs);
  }

  @Override
  public String toString() {
    return keys.toString();
  }

  private static Instant start(String time) {
    String day = time + "19700101".substring(Math.min(time.length(), 8));
    return new EventHour(day).start();
  }

  private static boolean isTime(String digits) {
    try {
      start(digits);
      return true;
    } catch (IllegalArgumentException e) {
      return false;
    }
  }

  private static Set<KeyPattern.Field> fields(List<PartitionKey> keys) {
    Set<KeyPattern.Field> fields = EnumSet.noneOf(KeyPattern.Field.class);
    keys.stream()
        .flatMap(key -> Stream.ofNullable(key.time()))
        .forEach(pattern -> fields.addAll(pattern.fields()));
    return fields;
  }

  private static PartitionSpec usual(Grain grain) {
    List<PartitionKey> keys = new ArrayList<>();
    Iterator<KeyPattern.Field> fields = EnumSet.allOf(KeyPattern.Field.class).iterator();
    for (String name : PartitionKeys.ofEventTime(grain)) {
      KeyPattern pattern = new KeyPattern(fields.next().toString());
      keys.add(new PartitionKey(new Column(name, ColumnType.STRING), pattern));
    }
    return new PartitionSpec(keys);
  }
}
