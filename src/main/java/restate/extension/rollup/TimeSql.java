package restate.extension.rollup;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import restate.model.Grain;
import restate.model.HiveTime;
import restate.model.PartitionKey;
import restate.model.PartitionKeys;
import restate.model.PeriodRange;
import restate.model.RowShape;
import restate.sql.KeySql;
import restate.sql.Quoting;

/**
 * Builds SQL conditions on time. A window's bounds are compared as text in Hive's own format, which
 * sorts chronologically and means the same in every time zone.
 */
final class TimeSql {
  private TimeSql() {}

  static String text(Instant time) {
    return Quoting.literal(HiveTime.spell(time));
  }

  /**
   * Returns the time as a literal, or, if there is none, a literal that sorts before every time.
   */
  static String text(Optional<Instant> time) {
    return time.map(TimeSql::text).orElse("''");
  }

  /** Returns a condition that a window overlaps these spans. */
  static String overlaps(Spans spans) {
    return anyOf(
        spans, (start, end) -> "window_start < " + text(end) + " AND window_end > " + text(start));
  }

  static String ends(Spans spans) {
    return anyOf(
        spans, (start, end) -> "window_end >= " + text(start) + " AND window_end < " + text(end));
  }

  /** Returns a condition that a window ends on a day of these spans. */
  static String endDays(Spans spans) {
    return anyOf(
        spans,
        (start, end) -> "end_day BETWEEN " + day(start) + " AND " + day(end.minusSeconds(1)));
  }

  static String day(Instant time) {
    return Quoting.literal(LocalDate.ofInstant(time, ZoneOffset.UTC).toString());
  }

  /**
   * Returns a condition for the rows in these spans, which are whole event hours. It has plain
   * comparisons of the time keys, which the metastore can use, and goes on to the event time only
   * if those keys do not tell the hour.
   */
  static String rows(Spans spans, RowShape shape, String eventTime) {
    String partitions = partitions(spans, shape);
    if (shape.keysTellHour()) {
      return partitions;
    }
    String time = "CAST(" + eventTime + " AS string)";
    return partitions
        + " AND "
        + anyOf(
            spans,
            (start, end) -> time + " >= " + text(start) + " AND " + time + " < " + text(end));
  }

  /** Returns a condition for the rows of these periods. A null process time is in no period. */
  static String periods(Optional<PeriodRange> periods) {
    return periods
        .map(
            range ->
                PartitionKeys.PROCESS_TIME
                    + " BETWEEN "
                    + Quoting.literal(range.first().digits())
                    + " AND "
                    + Quoting.literal(range.last().digits()))
        .orElse("false");
  }

  private static String partitions(Spans spans, RowShape shape) {
    // In this order, their values sort as the times do.
    List<PartitionKey> keys =
        shape.keys().timeKeys().stream()
            .sorted(Comparator.comparing(key -> requireNonNull(key.time()).fields().get(0)))
            .toList();
    if (keys.isEmpty()) {
      return "true";
    }
    List<String> names = Lists.transform(keys, new KeySql(shape)::name);
    return anyOf(
        spans,
        (start, end) ->
            between(names, literals(keys, start), literals(keys, end.minusSeconds(1)), 0));
  }

  /**
   * Returns the keys' values at a time, each in its key's type so that none is compared as text.
   */
  private static List<String> literals(List<PartitionKey> keys, Instant time) {
    String digits = Grain.HOUR.hourAt(Grain.HOUR.index(time)).digits();
    return keys.stream().map(key -> KeySql.literal(key, key.format(digits))).toList();
  }

  private static String between(List<String> keys, List<String> first, List<String> last, int at) {
    if (first.get(at).equals(last.get(at))) {
      String equal = keys.get(at) + " = " + first.get(at);
      return at == keys.size() - 1 ? equal : equal + " AND " + between(keys, first, last, at + 1);
    }
    return beyond(keys, first, at, " >") + " AND " + beyond(keys, last, at, " <");
  }

  private static String beyond(List<String> keys, List<String> bound, int at, String sign) {
    String value = bound.get(at);
    String key = keys.get(at);
    if (at == keys.size() - 1) {
      return key + sign + "= " + value;
    }
    String tie = key + " = " + value + " AND " + beyond(keys, bound, at + 1, sign);
    return "(" + key + sign + " " + value + " OR " + tie + ")";
  }

  private static String anyOf(Spans spans, BiFunction<Instant, Instant, String> condition) {
    return spans.isEmpty()
        ? "false"
        : spans.toTimes().asRanges().stream()
            .map(range -> condition.apply(range.lowerEndpoint(), range.upperEndpoint()))
            .collect(joining(" OR ", "(", ")"));
  }
}
