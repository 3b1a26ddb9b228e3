package restate.engines;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.stream.IntStream;
import restate.model.ColumnType;
import restate.storage.Json;
import restate.testing.TestFiles;

/** Spells a value in one way, whichever engine has written it as JSON. */
final class Values {
  private Values() {}

  /** Parses JSON without rounding its numbers. */
  static JsonNode parse(String json) {
    return TestFiles.unchecked(
        () ->
            Json.MAPPER
                .reader()
                .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
                .readTree(json));
  }

  static LocalDateTime time(String text) {
    return LocalDateTime.parse(text.replaceFirst("(Z| UTC)$", "").replace(' ', 'T'));
  }

  static String spell(JsonNode value, ColumnType type) {
    if (value.isNull() || value.isMissingNode()) {
      return "null";
    }
    String text = value.asText();
    return switch (type.kind()) {
      case BOOLEAN, DATE, BINARY -> text;
      case TINYINT, SMALLINT, INT, BIGINT, DECIMAL ->
          new BigDecimal(text).stripTrailingZeros().toPlainString();
      case FLOAT -> Float.toString(Float.parseFloat(text));
      case DOUBLE -> Double.toString(Double.parseDouble(text));
      case STRING, VARCHAR -> Json.text(text);
      case CHAR -> Json.text(text.stripTrailing());
      case TIMESTAMP, TIMESTAMP_WITH_LOCAL_TIME_ZONE -> time(text).toString();
      case ARRAY -> value.valueStream().map(item -> spell(item, type.part(0))).toList().toString();
      case MAP ->
          value
              .propertyStream()
              .map(entry -> entry.getKey() + "=" + spell(entry.getValue(), type.part(1)))
              .sorted()
              .toList()
              .toString();
      case STRUCT ->
          IntStream.range(0, type.parts().size())
              .mapToObj(at -> spell(field(value, type, at), type.part(at)))
              .collect(joining(", ", "{", "}"));
    };
  }

  /** Trino writes a struct as an array, and the others write an object. */
  private static JsonNode field(JsonNode struct, ColumnType type, int at) {
    return struct.isArray() ? struct.path(at) : struct.path(type.parts().get(at).name());
  }
}
