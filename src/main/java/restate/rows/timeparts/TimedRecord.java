package restate.rows.timeparts;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import restate.format.record.JsonValues;
import restate.format.record.TypedValue;
import restate.model.PeriodId;
import restate.rows.convert.TimeParser;

/**
 * A record with its event time.
 *
 * @param time the event time as it is written
 * @param isLocal whether the time has no zone
 * @param fields the record's other scalars by their paths
 * @param next the path of the field after the time, or empty if there is none
 * @param tail in a line of text, what follows the time
 */
public record TimedRecord(
    String time,
    LocalDateTime local,
    boolean isLocal,
    Map<List<String>, Object> fields,
    List<String> next,
    String tail,
    Optional<PeriodId> period) {
  private static final int DEEPEST = 4;

  /**
   * Returns the record, or empty unless these fields together give a time.
   *
   * @param leaves what {@link #leaves} gives for it
   */
  public static Optional<TimedRecord> of(
      Map<List<String>, Object> leaves,
      List<List<String>> timePaths,
      TimeParser parser,
      Optional<PeriodId> period) {
    if (timePaths.isEmpty() || !leaves.keySet().containsAll(timePaths)) {
      return Optional.empty();
    }
    List<Object> parts = timePaths.stream().map(path -> requireNonNull(leaves.get(path))).toList();
    List<String> names = timePaths.stream().map(path -> String.join(".", path)).toList();
    String time =
        new JoinedTime(names, parser.format()).of(Lists.transform(parts, TimedRecord::text));
    List<List<String>> order = List.copyOf(leaves.keySet());
    int after = order.indexOf(timePaths.get(timePaths.size() - 1)) + 1;
    List<String> next = after < order.size() ? order.get(after) : List.of();
    Map<List<String>, Object> others = Maps.filterKeys(leaves, path -> !timePaths.contains(path));
    return parser
        .written(parts.size() == 1 ? parts.get(0) : time)
        .map(at -> new TimedRecord(time, at.local(), at.isLocal(), others, next, "", period));
  }

  /** Returns true if the time has no time of day. */
  public boolean isDate() {
    return !time.contains(":") && local.toLocalTime().equals(LocalTime.MIDNIGHT);
  }

  public TimedRecord withTail(String text) {
    return new TimedRecord(time, local, isLocal, fields, next, text, period);
  }

  /** Returns a record's scalars that are not blank, by their paths and in order. */
  public static Map<List<String>, Object> leaves(Map<?, ?> record) {
    Map<List<String>, Object> leaves = new LinkedHashMap<>();
    addLeaves(List.of(), record, leaves);
    return leaves;
  }

  public static String text(Object scalar) {
    return scalar instanceof TypedValue typed ? typed.text() : scalar.toString().strip();
  }

  private static void addLeaves(
      List<String> above, Map<?, ?> fields, Map<List<String>, Object> leaves) {
    fields.forEach(
        (key, value) -> {
          List<String> path =
              Stream.concat(above.stream(), Stream.of(String.valueOf(key))).toList();
          if (JsonValues.expand(value) instanceof Map<?, ?> nested && path.size() < DEEPEST) {
            addLeaves(path, nested, leaves);
          } else if (value instanceof TypedValue
              || (value instanceof String text && !text.isBlank())) {
            leaves.put(path, value);
          }
        });
  }
}
