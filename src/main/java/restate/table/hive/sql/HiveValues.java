package restate.table.hive.sql;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.base.CharMatcher;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.HiveTime;
import restate.sql.Quoting;

/** Has Hive print values exactly, and turns what it prints into the values of a row. */
public final class HiveValues {
  private static final Pattern JSON_TOKEN =
      Pattern.compile("\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\"|null(?!:)|([^\"{}\\[\\],:]++)");
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS).build();

  private HiveValues() {}

  /** Returns false if the column has a binary value inside another type, which Hive garbles. */
  public static boolean isPrintable(Column column) {
    return column.type().parts().isEmpty() || column.equals(withBytesAsText(column));
  }

  /** Returns the column as which an ORC file's binary values read as hexadecimal text. */
  public static Column withBytesAsText(Column column) {
    ColumnType type = column.type();
    List<Column> parts = type.parts().stream().map(HiveValues::withBytesAsText).toList();
    return new Column(
        column.name(),
        type.kind() == ColumnType.Kind.BINARY
            ? ColumnType.STRING
            : new ColumnType(type.kind(), type.size(), type.scale(), parts));
  }

  /** Casts a time to text, because the driver would move it to its own zone and calendar. */
  public static String expression(Column column) {
    String name = Quoting.name(column.name());
    return switch (column.type().kind()) {
      case DATE, TIMESTAMP -> "CAST(" + name + " AS string)";
      default -> name;
    };
  }

  /** Converts what a {@link ResultSink} gets for the {@link #expression} of a column. */
  public static @Nullable Object parse(@Nullable Object field, ColumnType type) {
    return field instanceof String text && type.kind() == ColumnType.Kind.BINARY
        ? Base64.getDecoder().decode(text)
        : convert(
            field instanceof String text && !type.parts().isEmpty() ? readJson(text) : field, type);
  }

  /** Hive prints a nested value as JSON, except for bare map keys and numbers such as NaN. */
  private static Object readJson(String text) {
    String quoted =
        JSON_TOKEN.matcher(text).replaceAll(token -> token.group(1) == null ? "$0" : "\"$1\"");
    try {
      return JSON.readValue(quoted, Object.class);
    } catch (JsonProcessingException e) {
      throw new Failure(ErrorCode.HIVE_FAILED, "Hive printed a nested value that is not JSON.");
    }
  }

  private static @Nullable Object convert(@Nullable Object field, ColumnType type) {
    if (field == null) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.valueOf(field.toString());
      case TINYINT, SMALLINT, INT, BIGINT ->
          field instanceof Number number ? number.longValue() : Long.parseLong(field.toString());
      case FLOAT -> Float.valueOf(field.toString());
      case DOUBLE -> Double.valueOf(field.toString());
      case DECIMAL -> new BigDecimal(field.toString()).setScale(type.scale());
      case STRING, VARCHAR -> field;
      case CHAR -> CharMatcher.is(' ').trimTrailingFrom(field.toString());
      case BINARY -> HexFormat.ofDelimiter(" ").parseHex(field.toString());
      case DATE -> LocalDate.parse(field.toString());
      case TIMESTAMP ->
          LocalDateTime.parse(field.toString().replace(' ', 'T')).toInstant(ZoneOffset.UTC);
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> HiveTime.spell((Instant) field) + " UTC";
      case ARRAY -> ((List<?>) field).stream().map(part -> convert(part, type.part(0))).toList();
      case MAP, STRUCT -> entries((Map<?, ?>) field, type);
    };
  }

  /** Hive prints all the fields of a struct, in order. */
  private static Map<?, ?> entries(Map<?, ?> printed, ColumnType type) {
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    printed.forEach(
        (key, value) -> {
          if (type.kind() == ColumnType.Kind.MAP) {
            entries.put(convert(key, type.part(0)), convert(value, type.part(1)));
          } else {
            Column field = type.parts().get(entries.size());
            entries.put(field.name(), convert(value, field.type()));
          }
        });
    return entries;
  }
}
