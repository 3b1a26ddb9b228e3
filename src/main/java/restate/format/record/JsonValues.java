package restate.format.record;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * JSON text to the values of a {@link RawRecord} and back. A number keeps the digits that it had.
 */
public final class JsonValues {
  /**
   * Keeps no table of the keys that it has seen. Jackson copies that table for each parser that
   * meets a new key, which takes quadratic time where all keys differ.
   */
  public static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .build();

  private final JsonParser parser;
  private final long line;
  private int count;
  private long characters;
  private @Nullable String flaw;

  /**
   * A value that was read to its end.
   *
   * @param flaw why it cannot be used although its syntax is sound, or null
   */
  public record Parsed(@Nullable Object value, @Nullable String flaw) {}

  private JsonValues(JsonParser parser, long line) {
    this.line = line;
    this.parser = parser;
  }

  /** The text must be exactly one value. */
  public static @Nullable Object read(String text) throws IOException {
    try (JsonParser parser = JSON.createParser(text)) {
      parser.nextToken();
      Parsed parsed = parse(parser, 1);
      if (parsed.flaw() != null) {
        throw new JsonParseException(parser, parsed.flaw());
      }
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "More follows the first value");
      }
      return parsed.value();
    }
  }

  /** Reads the value that starts at the parser's current token. */
  public static Parsed parse(JsonParser parser, long line) throws IOException {
    JsonValues values = new JsonValues(parser, line);
    return new Parsed(values.value(parser.currentToken(), 0), values.flaw);
  }

  /** Returns the object or array that a text spells, or else the value as it is. */
  public static @Nullable Object expand(@Nullable Object value) {
    try {
      return value instanceof String text
              && (text.stripLeading().startsWith("{") || text.stripLeading().startsWith("["))
          ? read(text)
          : value;
    } catch (IOException notJson) {
      return value;
    }
  }

  public static String write(@Nullable Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(text)) {
      write(value, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  public static boolean isObject(String text) {
    try {
      return text.startsWith("{") && read(text) instanceof Map;
    } catch (IOException e) {
      return false;
    }
  }

  private @Nullable Object value(@Nullable JsonToken token, int depth) throws IOException {
    if (depth > InputLimits.DEPTH) {
      throw InputLimits.tooDeep();
    }
    if (++count > InputLimits.NESTED_VALUES) {
      throw InputLimits.tooMany();
    }
    if (token == null) {
      throw new JsonParseException(parser, "There is no value");
    }
    return switch (token) {
      case START_OBJECT -> object(depth);
      case START_ARRAY -> array(depth);
      case VALUE_STRING -> text();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          new TypedValue(TypedValue.Kind.NUMBER, parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> new TypedValue(TypedValue.Kind.BOOLEAN, parser.getText());
      default -> null;
    };
  }

  private Map<String, @Nullable Object> object(int depth) throws IOException {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = text();
      if (fields.containsKey(name)) {
        flaw = "Duplicate field '" + name + "'";
      }
      fields.put(name, value(parser.nextToken(), depth + 1));
    }
    return fields;
  }

  private List<@Nullable Object> array(int depth) throws IOException {
    List<@Nullable Object> elements = new ArrayList<>();
    for (JsonToken token; (token = parser.nextToken()) != JsonToken.END_ARRAY; ) {
      elements.add(value(token, depth + 1));
    }
    return elements;
  }

  /** An escape can spell half of a character, which UTF-8 would store as a question mark. */
  private String text() throws IOException {
    String text = parser.getText();
    characters += text.length();
    if (characters > InputLimits.RECORD_BYTES) {
      throw InputLimits.tooLong(line);
    }
    for (int at = 0; at < text.length(); ) {
      int point = text.codePointAt(at);
      if (point >= Character.MIN_SURROGATE && point <= Character.MAX_SURROGATE) {
        flaw = "A string has half of a surrogate pair";
      }
      at += Character.charCount(point);
    }
    return text;
  }

  private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value instanceof Map<?, ?> fields) {
      out.writeStartObject();
      for (Map.Entry<?, ?> field : fields.entrySet()) {
        out.writeFieldName(
            field.getKey() instanceof TypedValue key ? key.text() : String.valueOf(field.getKey()));
        write(field.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof List<?> elements) {
      out.writeStartArray();
      for (Object element : elements) {
        write(element, out);
      }
      out.writeEndArray();
    } else if (value instanceof TypedValue literal) {
      switch (literal.kind()) {
        case DATE, TIMESTAMP -> out.writeString(literal.text());
        case BOOLEAN, NUMBER, DECIMAL, FLOAT -> out.writeRawValue(literal.text());
      }
    } else if (value instanceof byte[] bytes) {
      out.writeBinary(bytes);
    } else {
      out.writeString((String) value);
    }
  }
}
