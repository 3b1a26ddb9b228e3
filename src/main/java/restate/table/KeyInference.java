package restate.table;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.error.Wording;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.KeyPattern;
import restate.model.Partition;
import restate.model.PartitionKey;
import restate.model.PartitionKeys;
import restate.model.PartitionSpec;

/**
 * What an existing table's partition keys mean, as far as their names, types and values tell.
 *
 * @param guesses the reason for each key that could also mean something else, by its name
 */
public record KeyInference(PartitionSpec keys, Map<String, String> guesses) {
  /** A few partitions may have been named by hand, or after a wrong clock. */
  private static final double USUAL_SHARE = 0.9;

  /** The groups are what stands before the month, the day and the hour, and after the hour. */
  private static final Pattern DATE =
      Pattern.compile(
          "(?:19|2[01])\\d\\d(?:([-_./]?)\\d\\d(?:([-_./]?)\\d\\d(?:([-_./T ]?)\\d\\d((?:[-:]?00){0,2}Z?))?)?)?");

  private static final Map<String, Pattern> FIELD_NAMES =
      ImmutableMap.of(
          "yyyy", named("y|yr|yyyy|year"),
          "MM", named("m|mm|mo|mon|month"),
          "dd", named("d|dd|dy|day"),
          "HH", named("h|hh|hr|hour"));

  private static final Pattern DATE_NAME = named("d|dt|ds|day|date|datestr|ymd|yyyymmdd");
  private static final Pattern OTHER_TIME_NAME =
      named("ts|time|timestamp|datetime|datehour|ym|ymdh|week|quarter|minute");

  /**
   * Works out the keys, or throws an {@link IllegalArgumentException} that says what is in the way.
   *
   * @param columns the configured columns. A key that is among them is no time key.
   */
  public static KeyInference of(
      StoredTable table, List<Partition> partitions, List<Column> columns) {
    List<PartitionKey> keys = new ArrayList<>();
    Map<String, String> guesses = new LinkedHashMap<>();
    for (Map.Entry<String, String> stored : table.keys().entrySet()) {
      if (stored.getKey().equals(PartitionKeys.PROCESS_TIME)) {
        continue;
      }
      Column column = new Column(stored.getKey(), ColumnType.parse(stored.getValue()));
      List<String> values = valuesOf(partitions, keys.size(), column);
      boolean isListed = columns.stream().anyMatch(one -> one.name().equals(column.name()));
      PartitionKey key =
          new PartitionKey(column, isListed ? null : patternOf(column, values, keys).orElse(null));
      if (key.isTime() && contradicts(key, keys, partitions)) {
        guesses.put(column.name(), "it holds another time than the key before it");
        key = new PartitionKey(column, null);
      } else if (key.isTime() && values.isEmpty() && !isDate(column)) {
        guesses.put(column.name(), "no partition shows how it is written");
      } else if (key.isTime() && !isDate(column) && !isNamedForTime(column) && areNumbers(values)) {
        guesses.put(column.name(), "its values look like times, and may be ids");
      }
      keys.add(key);
    }
    checkArgument(!keys.isEmpty(), "restate needs at least one other than process_time");
    return new KeyInference(new PartitionSpec(keys), guesses);
  }

  /** Returns the keys, or throws an {@link IllegalArgumentException} if one of them is a guess. */
  public PartitionSpec certain() {
    if (!guesses.isEmpty()) {
      Map.Entry<String, String> first = guesses.entrySet().iterator().next();
      throw new IllegalArgumentException(
          "the meaning of " + first.getKey() + " is in doubt, since " + first.getValue());
    }
    return keys;
  }

  /** Returns the distinct values, with the leading zero that a number may lack. */
  private static List<String> valuesOf(List<Partition> partitions, int key, Column column) {
    return partitions.stream()
        .map(partition -> partition.values().get(key))
        .filter(value -> !value.equals(PartitionKey.NULL))
        .map(value -> column.type().isNumber() ? Strings.padStart(value, 2, '0') : value)
        .distinct()
        .toList();
  }

  private static Optional<KeyPattern> patternOf(
      Column column, List<String> values, List<PartitionKey> before) {
    if (isDate(column)) {
      return Optional.of(new KeyPattern("yyyy-MM-dd"));
    }
    Optional<KeyPattern> field =
        FIELD_NAMES.entrySet().stream()
            .filter(named -> named.getValue().matcher(column.name()).matches())
            .map(named -> new KeyPattern(named.getKey()))
            .findFirst();
    if (values.isEmpty()) {
      boolean isWholeDate =
          DATE_NAME.matcher(column.name()).matches()
              && (field.isEmpty() || before.stream().noneMatch(PartitionKey::isTime));
      return isWholeDate
          ? Optional.of(new KeyPattern(column.type().isNumber() ? "yyyyMMdd" : "yyyy-MM-dd"))
          : field;
    }
    // A year alone is told by its key's name, since many an id has four digits.
    Stream<KeyPattern> seen =
        values.stream()
            .flatMap(value -> patternOf(value).stream())
            .filter(one -> one.fields().size() > 1);
    Optional<KeyPattern> found =
        Stream.concat(field.stream(), seen.distinct())
            .filter(
                one ->
                    values.stream().filter(value -> fits(one, value)).count()
                        >= USUAL_SHARE * values.size())
            .findFirst();
    if (found.isEmpty() && isNamedForTime(column) && values.get(0).matches("\\d.*")) {
      throw new IllegalArgumentException(
          column.name()
              + " has values such as "
              + Wording.quoted(values.get(0))
              + ", which no pattern of yyyy, MM, dd and HH gives");
    }
    return found;
  }

  private static Optional<KeyPattern> patternOf(String value) {
    Matcher parts = DATE.matcher(value);
    if (!parts.matches()) {
      return Optional.empty();
    }
    StringBuilder pattern = new StringBuilder("yyyy");
    List<String> following = List.of("MM", "dd", "HH", "");
    for (int group = 1; group <= following.size() && parts.group(group) != null; group++) {
      pattern
          .append(parts.group(group).replaceAll("[TZ]", "'$0'"))
          .append(following.get(group - 1));
    }
    return Optional.of(new KeyPattern(pattern.toString()));
  }

  private static boolean fits(KeyPattern pattern, String value) {
    boolean hasShape =
        pattern.fields().get(0) == KeyPattern.Field.YEAR
            ? patternOf(value).equals(Optional.of(pattern))
            : value.matches("\\d\\d");
    return hasShape
        && pattern.fields().stream()
            .allMatch(field -> isInRange(field, Integer.parseInt(digits(pattern, field, value))));
  }

  private static boolean isInRange(KeyPattern.Field field, int number) {
    return switch (field) {
      case YEAR -> true;
      case MONTH -> number >= 1 && number <= 12;
      case DAY -> number >= 1 && number <= 31;
      case HOUR -> number <= 23;
    };
  }

  /**
   * Returns true if the key repeats a field of an earlier one, and some partition has two values
   * for it.
   */
  private static boolean contradicts(
      PartitionKey key, List<PartitionKey> before, List<Partition> partitions) {
    KeyPattern own = requireNonNull(key.time());
    for (int at = 0; at < before.size(); at++) {
      KeyPattern other = before.get(at).time();
      if (other == null || Collections.disjoint(own.fields(), other.fields())) {
        continue;
      }
      // With no values to compare, two keys of one pattern can hardly be the same time.
      if (partitions.isEmpty() && own.equals(other)) {
        return true;
      }
      for (Partition partition : partitions) {
        if (differ(own, partition.values().get(before.size()), other, partition.values().get(at))) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean differ(KeyPattern one, String value, KeyPattern other, String otherValue) {
    return fits(one, value)
        && fits(other, otherValue)
        && one.fields().stream()
            .filter(other.fields()::contains)
            .anyMatch(field -> !digits(one, field, value).equals(digits(other, field, otherValue)));
  }

  private static String digits(KeyPattern pattern, KeyPattern.Field field, String value) {
    int from = pattern.indexOf(field);
    return value.substring(from, from + field.end - field.start);
  }

  private static boolean isDate(Column column) {
    return column.type().kind() == ColumnType.Kind.DATE;
  }

  private static boolean areNumbers(List<String> values) {
    return values.stream().allMatch(value -> value.matches("\\d+"));
  }

  private static boolean isNamedForTime(Column column) {
    return Stream.concat(FIELD_NAMES.values().stream(), Stream.of(DATE_NAME, OTHER_TIME_NAME))
        .anyMatch(name -> name.matcher(column.name()).matches());
  }

  /** Matches a name that has one of these words, as {@code event_hour} and {@code hour_utc} do. */
  private static Pattern named(String words) {
    return Pattern.compile("(?:\\w*_)?(?:" + words + ")(?:_utc|_key|_id)?");
  }
}
