package restate.extension.rollup;

import static java.util.stream.Collectors.joining;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import restate.model.Grain;
import restate.model.HiveTime;
import restate.model.PartitionKeys;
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
   * Returns a partition filter for these spans, in plain comparisons that the metastore can use.
   */
  static String partitions(Spans spans, Grain grain) {
    List<String> keys = PartitionKeys.ofEventTime(grain);
    return anyOf(
        spans,
        (start, end) ->
            between(
                keys,
                grain.hourAt(grain.index(start)).keys(),
                grain.hourAt(grain.index(end.minusSeconds(1))).keys(),
                0));
  }

  private static String between(List<String> keys, List<String> first, List<String> last, int at) {
    if (first.get(at).equals(last.get(at))) {
      String equal = keys.get(at) + " = " + Quoting.literal(first.get(at));
      return at == keys.size() - 1 ? equal : equal + " AND " + between(keys, first, last, at + 1);
    }
    return beyond(keys, first, at, " >") + " AND " + beyond(keys, last, at, " <");
  }

  private static String beyond(List<String> keys, List<String> bound, int at, String sign) {
    String value = Quoting.literal(bound.get(at));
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
