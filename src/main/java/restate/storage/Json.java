package restate.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.EnumNamingStrategies;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.JacksonAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Function;
import restate.error.Failure;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.KeyPattern;
import restate.model.Omittable;
import restate.model.PeriodId;
import restate.model.PeriodLength;
import restate.model.TableName;

/** The JSON format of records, which is the same in the state folder and on standard output. */
public final class Json {
  public static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .enumNamingStrategy(EnumNamingStrategies.KEBAB_CASE)
          .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .annotationIntrospector(new RequiredUnlessOmittable())
          .enable(StreamWriteFeature.WRITE_BIGDECIMAL_AS_PLAIN)
          .disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET)
          .addModule(valuesAsText())
          .build();

  private Json() {}

  public static byte[] bytes(Object value) {
    return (text(value) + "\n").getBytes(UTF_8);
  }

  public static String text(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Returns empty if the text is half written, or no such record. */
  public static <T> Optional<T> parse(byte[] json, Class<T> type) {
    try {
      return Optional.ofNullable(MAPPER.readValue(json, type));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /**
   * Reads a record from a small file. Returns empty if it is absent, unreadable or half written.
   */
  public static <T> Optional<T> read(Location file, Class<T> type) {
    try {
      return parse(file.read(), type);
    } catch (Failure e) {
      return Optional.empty();
    }
  }

  private static SimpleModule valuesAsText() {
    SimpleModule module = new SimpleModule();
    asText(module, PeriodId.class, PeriodId::new);
    asText(module, EventHour.class, EventHour::new);
    asText(module, PeriodLength.class, PeriodLength::parse);
    asText(module, ColumnType.class, ColumnType::parse);
    asText(module, KeyPattern.class, KeyPattern::new);
    asText(module, TableName.class, TableName::parse);
    asText(module, Instant.class, Instant::parse);
    asText(module, LocalDate.class, LocalDate::parse);
    asText(module, Duration.class, Duration::parse);
    asText(module, ZoneId.class, ZoneId::of);
    return module;
  }

  private static <T> void asText(SimpleModule module, Class<T> type, Function<String, T> parser) {
    module.addSerializer(type, ToStringSerializer.instance);
    module.addDeserializer(
        type,
        new JsonDeserializer<T>() {
          @Override
          public T deserialize(JsonParser json, DeserializationContext context) throws IOException {
            return parser.apply(json.getText());
          }
        });
  }

  private static final class RequiredUnlessOmittable extends JacksonAnnotationIntrospector {
    @Override
    public Boolean hasRequiredMarker(AnnotatedMember field) {
      return !field.hasAnnotation(Omittable.class);
    }
  }
}
