package restate.rows.step;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import restate.format.record.JsonValues;
import restate.format.record.TypedValue;

/** Questions about the values of a {@link RawRecord}. */
public final class RawValues {
  private static final Map<Class<?>, TypedValue.Kind> KINDS =
      Map.of(
          Boolean.class,
          TypedValue.Kind.BOOLEAN,
          Long.class,
          TypedValue.Kind.NUMBER,
          Double.class,
          TypedValue.Kind.NUMBER,
          Float.class,
          TypedValue.Kind.FLOAT,
          BigDecimal.class,
          TypedValue.Kind.DECIMAL,
          LocalDate.class,
          TypedValue.Kind.DATE,
          Instant.class,
          TypedValue.Kind.TIMESTAMP);

  private RawValues() {}

  /** Returns false for null and for empty values, which nothing is lost by leaving out. */
  public static boolean hasValue(@Nullable Object value) {
    return value != null
        && !value.equals("")
        && !value.equals(Map.of())
        && !value.equals(List.of());
  }

  /** Returns the value that is converted to this typed one, whatever the settings are. */
  public static @Nullable Object ofTyped(@Nullable Object value) {
    if (value instanceof List<?> elements) {
      return elements.stream().map(RawValues::ofTyped).toList();
    } else if (value instanceof Map<?, ?> entries) {
      Map<Object, @Nullable Object> raw = new LinkedHashMap<>();
      entries.forEach((key, entry) -> raw.put(text(ofTyped(key)), ofTyped(entry)));
      return raw;
    }
    TypedValue.Kind kind = value == null ? null : KINDS.get(value.getClass());
    return value == null || kind == null ? value : TypedValue.of(kind, value);
  }

  /** Returns a scalar as it is written, and any other value as JSON. */
  public static String text(@Nullable Object value) {
    return value instanceof String text
        ? text
        : value instanceof TypedValue typed ? typed.text() : JsonValues.write(value);
  }
}
