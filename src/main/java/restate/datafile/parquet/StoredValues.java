package restate.datafile.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import restate.format.record.TypedValue;
import restate.model.ColumnType;

/** Gives the values of a {@link RawRecord} from a data file the types that a {@link Row} has. */
record StoredValues(Calendars calendars) {
  /** Converts a value. A runtime exception says that it is not of this type or a narrower one. */
  @Nullable Object typed(@Nullable Object raw, ColumnType type) {
    if (raw == null) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(text(raw, TypedValue.Kind.BOOLEAN));
      case TINYINT, SMALLINT, INT, BIGINT -> Long.valueOf(text(raw, TypedValue.Kind.NUMBER));
      case FLOAT -> Float.valueOf(((TypedValue) raw).text());
      case DOUBLE -> floating((TypedValue) raw);
      case DECIMAL -> new BigDecimal(((TypedValue) raw).text()).setScale(type.scale());
      case STRING, VARCHAR, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> string(raw);
      case CHAR -> CharMatcher.is(' ').trimTrailingFrom(string(raw));
      case BINARY -> raw instanceof String text ? text.getBytes(UTF_8) : (byte[]) raw;
      case DATE ->
          LocalDate.ofEpochDay(
              calendars.days(LocalDate.parse(text(raw, TypedValue.Kind.DATE)).toEpochDay()));
      case TIMESTAMP -> time(text(raw, TypedValue.Kind.TIMESTAMP));
      case ARRAY -> list((List<?>) raw, type);
      case MAP -> map((Map<?, ?>) raw, type);
      case STRUCT -> struct((Map<?, ?>) raw, type);
    };
  }

  private static String text(Object raw, TypedValue.Kind kind) {
    if (raw instanceof TypedValue value && value.kind() == kind) {
      return value.text();
    }
    throw new IllegalArgumentException("the value is no " + kind);
  }

  private static double floating(TypedValue value) {
    return value.kind() == TypedValue.Kind.FLOAT
        ? Float.parseFloat(value.text())
        : Double.parseDouble(value.text());
  }

  private static String string(Object raw) {
    return raw instanceof byte[] bytes ? new String(bytes, UTF_8) : (String) raw;
  }

  private Instant time(String text) {
    return text.endsWith("Z")
        ? calendars.time(Instant.parse(text))
        : LocalDateTime.parse(text).toInstant(ZoneOffset.UTC);
  }

  private List<@Nullable Object> list(List<?> raw, ColumnType type) {
    List<@Nullable Object> elements = new ArrayList<>(raw.size());
    raw.forEach(element -> elements.add(typed(element, type.part(0))));
    return elements;
  }

  private Map<?, ?> map(Map<?, ?> raw, ColumnType type) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    raw.forEach((key, value) -> entries.put(typed(key, type.part(0)), typed(value, type.part(1))));
    return entries;
  }

  private Map<?, ?> struct(Map<?, ?> raw, ColumnType type) {
    Map<String, @Nullable Object> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    raw.forEach((name, value) -> byName.put((String) name, value));
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    type.parts()
        .forEach(field -> fields.put(field.name(), typed(byName.get(field.name()), field.type())));
    return fields;
  }
}
