package restate.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@code unique} setting.
 *
 * @param within how far apart two periods may start and still have their keys compared
 * @param emptyIsNull whether a key with an empty part is no key. It is false only in stored
 *     versions that counted such keys as equal, so that those replay to the same rows.
 * @param by the columns that rank a key's records, if the last is kept
 * @param deleteWhen an SQL predicate for the records that take their key out of the table
 */
public record UniqueKey(
    List<String> columns,
    Duration within,
    @Omittable boolean emptyIsNull,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean keepsLast,
    @Omittable @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> by,
    @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Formula deleteWhen) {

  public UniqueKey {
    by = Objects.requireNonNullElse(by, List.of());
  }

  /** Returns the rule for new versions. Any window but zero reaches the period before. */
  public static UniqueKey of(List<String> columns, Duration within, PeriodLength period) {
    Duration least = within.isZero() ? within : Duration.ofMinutes(period.minutes());
    Duration window = within.compareTo(least) < 0 ? least : within;
    return new UniqueKey(columns, window, true, false, List.of(), null);
  }

  public static boolean canRankBy(Column column) {
    return column.type().parts().isEmpty() && column.type().kind() != ColumnType.Kind.BINARY;
  }

  public UniqueKey keepingLast(List<String> rankedBy, @Nullable Formula predicate) {
    return new UniqueKey(columns, within, emptyIsNull, true, rankedBy, predicate);
  }

  /** Returns the names of the columns that {@code by} and {@code delete-when} read. */
  public List<String> inputs() {
    Stream<String> tested =
        Stream.ofNullable(deleteWhen).flatMap(test -> test.inputs().stream()).map(Column::name);
    return Stream.concat(by.stream(), tested).toList();
  }

  /** Returns true if the two rules put any two records in the same order. */
  public boolean ranksLike(UniqueKey other) {
    return columns.equals(other.columns) && keepsLast == other.keepsLast && by.equals(other.by);
  }
}
