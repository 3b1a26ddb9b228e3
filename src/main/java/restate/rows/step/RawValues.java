package restate.rows.step;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import restate.format.record.JsonValues;
import restate.format.record.TypedValue;

/** Questions about the values of a {@link RawRecord}. */
public final class RawValues {
  private RawValues() {}

  /** Returns false for null and for empty values, which nothing is lost by leaving out. */
  public static boolean hasValue(@Nullable Object value) {
    return value != null
        && !value.equals("")
        && !value.equals(Map.of())
        && !value.equals(List.of());
  }

  /** Returns a scalar as it is written, and any other value as JSON. */
  public static String text(@Nullable Object value) {
    return value instanceof String text
        ? text
        : value instanceof TypedValue typed ? typed.text() : JsonValues.write(value);
  }
}
