package restate.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.KeyPattern;
import restate.model.Partition;
import restate.model.PartitionKey;
import restate.model.PartitionKeys;
import restate.model.PartitionSpec;
import restate.model.PeriodHour;
import restate.model.RowShape;

/** Builds the expressions and clauses that follow from a table's partition keys. */
public record KeySql(RowShape shape) {
  /** The metastore turns a list of values into one deeply nested expression. */
  private static final int MOST_COMPARED = 50;

  /** Returns the keys' names, without the process time. */
  public List<String> names() {
    return Lists.transform(keys().keys(), this::name);
  }

  /** The usual names are no keywords, and statements are easier to read without quotes. */
  public String name(PartitionKey key) {
    return shape.hasUsualKeys() ? key.name() : Quoting.name(key.name());
  }

  /** Returns a column's value. Hive gives a string key's null as the default partition's name. */
  public String value(Column column) {
    String name = Quoting.name(column.name());
    return column.type().isText() && keys().names().contains(column.name())
        ? "IF(" + name + " = " + Quoting.literal(PartitionKey.NULL) + ", NULL, " + name + ")"
        : name;
  }

  /** Returns the {@link PartitionSpec time} of a row's partition. Hive prunes partitions by it. */
  public String time() {
    List<String> fields = keys().fields().stream().map(this::field).toList();
    return fields.isEmpty() ? "''" : "concat(" + String.join(", ", fields) + ")";
  }

  /** Returns the digits of one field of the time of a row's partition. A key must have it. */
  public String field(KeyPattern.Field field) {
    PartitionKey key =
        keys().timeKeys().stream().filter(one -> has(one, field)).findFirst().orElseThrow();
    KeyPattern pattern = requireNonNull(key.time());
    String text = key.type().isText() ? name(key) : "CAST(" + name(key) + " AS string)";
    if (key.type().isNumber()) {
      text = "lpad(" + text + ", " + pattern.width() + ", '0')";
    }
    return pattern.parts().size() == 1 ? text : cut(text, pattern.indexOf(field), field);
  }

  /** Returns the condition for the partitions that may have rows of these hours. */
  public String inHours(Collection<PeriodHour> hours) {
    if (shape.hasUsualKeys()) {
      return isAmong(hours.stream().map(PeriodHour::eventKey).distinct().sorted().toList());
    }
    if (keys().precision() == 0 || hours.stream().anyMatch(one -> one.hour().isEmpty())) {
      return "true";
    }
    List<String> times =
        hours.stream()
            .map(one -> keys().timeOf(one.hour().orElseThrow()))
            .distinct()
            .sorted()
            .toList();
    return times.isEmpty() || times.size() > MOST_COMPARED ? isAmong(times) : hasValuesOf(times);
  }

  /** Returns a key's value in the key's type, so that it is not compared as text. */
  public static String literal(PartitionKey key, String value) {
    String text = Quoting.literal(value);
    return switch (key.type().kind()) {
      case STRING, VARCHAR -> text;
      case DATE -> "DATE " + text;
      default -> String.valueOf(key.parse(value));
    };
  }

  /** Returns the expressions from whose values {@link #hourOf} tells where a row counts. */
  public List<String> hourKeys() {
    List<String> expressions = new ArrayList<>(Lists.transform(keys().timeKeys(), this::name));
    if (!shape.keysTellHour()) {
      expressions.add(
          Template.named("table/own-hour")
              .with("event_time", Quoting.name(shape.eventTime()))
              .with("digits", "" + shape.grain().digits())
              .render());
    }
    expressions.add(PartitionKeys.PROCESS_TIME);
    return expressions;
  }

  public PeriodHour hourOf(List<String> values) {
    int timeKeys = keys().timeKeys().size();
    return shape.hourOf(
        values.subList(0, timeKeys), values.get(timeKeys), values.get(values.size() - 1));
  }

  /**
   * Returns the keys' values for a staged row.
   *
   * @param eventKey selects the row's event key
   * @param columns selects each of the table's columns
   */
  public String values(String eventKey, List<String> columns) {
    return keys().keys().stream()
        .map(
            key -> key.isTime() ? timeValue(key, eventKey) : columns.get(shape.indexOf(key.name())))
        .collect(joining(", "));
  }

  /** Returns the PARTITION clause that names exactly this partition. */
  public String spec(Partition partition) {
    return spec(partition, keys().keys(), partition.period());
  }

  /** Returns the clause for all partitions that have this one's time. */
  public String timeSpec(Partition partition) {
    return spec(partition, keys().timeKeys(), "");
  }

  /** Returns the clause for all partitions of this one's day, or its time if no keys spell that. */
  public String daySpec(Partition partition) {
    List<PartitionKey> coarse =
        keys().timeKeys().stream().filter(key -> !has(key, KeyPattern.Field.HOUR)).toList();
    boolean spellDay =
        keys().fields().stream()
            .filter(field -> field != KeyPattern.Field.HOUR)
            .allMatch(field -> coarse.stream().anyMatch(key -> has(key, field)));
    return spellDay ? spec(partition, coarse, "") : timeSpec(partition);
  }

  public static String periodSpec(String period) {
    return "PARTITION (" + PartitionKeys.PROCESS_TIME + "=" + Quoting.literal(period) + ")";
  }

  private String isAmong(List<String> times) {
    return time() + " IN (" + Quoting.list(times) + ")";
  }

  /**
   * Compares the time keys themselves, which the metastore's database can do. For any function of
   * them, Hive goes through the names of all partitions, and column keys make those millions.
   */
  private String hasValuesOf(List<String> times) {
    List<PartitionKey> timeKeys = keys().timeKeys();
    PartitionKey last = timeKeys.get(timeKeys.size() - 1);
    Map<String, List<String>> lastValues = new LinkedHashMap<>();
    for (String time : times) {
      String others =
          timeKeys.subList(0, timeKeys.size() - 1).stream()
              .map(key -> name(key) + " = " + literal(key, key.format(time)) + " AND ")
              .collect(joining());
      lastValues
          .computeIfAbsent(others, any -> new ArrayList<>())
          .add(literal(last, last.format(time)));
    }
    return lastValues.entrySet().stream()
        .map(one -> one.getKey() + name(last) + " IN (" + String.join(", ", one.getValue()) + ")")
        .collect(joining(" OR ", "(", ")"));
  }

  /** Returns no clause if that would name no key. */
  private String spec(Partition partition, List<PartitionKey> chosen, String period) {
    List<String> pairs = new ArrayList<>();
    for (PartitionKey key : chosen) {
      pairs.add(
          name(key) + "=" + Quoting.literal(partition.values().get(keys().keys().indexOf(key))));
    }
    if (!period.isEmpty()) {
      pairs.add(PartitionKeys.PROCESS_TIME + "=" + Quoting.literal(period));
    }
    return pairs.isEmpty() ? "" : "PARTITION (" + String.join(", ", pairs) + ")";
  }

  private static String timeValue(PartitionKey key, String eventKey) {
    List<String> parts = new ArrayList<>();
    for (KeyPattern.Part part : requireNonNull(key.time()).parts()) {
      KeyPattern.Field field = part.field();
      parts.add(field == null ? Quoting.literal(part.text()) : cut(eventKey, field.start, field));
    }
    String text = parts.size() == 1 ? parts.get(0) : "concat(" + String.join(", ", parts) + ")";
    return key.type().equals(ColumnType.STRING) ? text : "CAST(" + text + " AS " + key.type() + ")";
  }

  private static boolean has(PartitionKey timeKey, KeyPattern.Field field) {
    return requireNonNull(timeKey.time()).fields().contains(field);
  }

  private static String cut(String text, int from, KeyPattern.Field field) {
    return "substr(" + text + ", " + (from + 1) + ", " + (field.end - field.start) + ")";
  }

  private PartitionSpec keys() {
    return shape.keys();
  }
}
