package restate.docs;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.introspect.BeanPropertyDefinition;
import com.fasterxml.jackson.databind.ser.std.BeanSerializerBase;
import com.google.common.primitives.Primitives;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.storage.Json;
import restate.testing.Javadoc;
import restate.testing.TestFiles;

/** Lists the fields that Jackson writes for a record, with what its comment says of each. */
final class JsonFields {
  private static final Map<Class<?>, String> TYPE_NAMES =
      Map.of(
          PeriodId.class, "period",
          EventHour.class, "hour",
          Instant.class, "time",
          Boolean.class, "boolean");

  /** One field. Its path has {@code []} after each array that it leads through. */
  record Field(String path, String type, String meaning) {
    List<String> cells() {
      return List.of("`" + path + "`", type, meaning);
    }
  }

  private JsonFields() {}

  /** Returns the fields of the class of this name, below the package {@code restate}. */
  static Stream<Field> fieldsOf(String className) {
    return below("", load(className));
  }

  /** Returns a field that no record declares, and the fields of its class. */
  static Stream<Field> fieldsAt(String path, String className, String meaning) {
    Field field =
        new Field(path.replace("[]", ""), path.endsWith("[]") ? "object[]" : "object", meaning);
    return Stream.concat(Stream.of(field), below(path + ".", load(className)));
  }

  private static JavaType load(String className) {
    return Json.MAPPER.constructType(
        TestFiles.unchecked(() -> Class.forName("restate." + className)));
  }

  private static Stream<Field> below(String prefix, JavaType record) {
    return Json.MAPPER.getSerializationConfig().introspect(record).findProperties().stream()
        .filter(property -> !property.getAccessor().hasAnnotation(JsonUnwrapped.class))
        .flatMap(property -> fields(prefix + property.getName(), record.getRawClass(), property));
  }

  private static Stream<Field> fields(
      String path, Class<?> owner, BeanPropertyDefinition property) {
    boolean isArray = property.getPrimaryType().isCollectionLikeType();
    JavaType type =
        isArray ? property.getPrimaryType().getContentType() : property.getPrimaryType();
    String brackets = isArray ? "[]" : "";
    String meaning = sentence(Javadoc.of(owner, property.getInternalName())) + " " + values(type);
    String orNull = isNullable(owner, property.getInternalName()) ? " or null" : "";
    return Stream.concat(
        Stream.of(new Field(path, name(type) + brackets + orNull, meaning.strip())),
        hasFields(type) ? below(path + brackets + ".", type) : Stream.empty());
  }

  private static boolean isNullable(Class<?> record, String name) {
    return TestFiles.unchecked(() -> record.getDeclaredMethod(name))
        .getAnnotatedReturnType()
        .isAnnotationPresent(Nullable.class);
  }

  private static boolean hasFields(JavaType type) {
    return TestFiles.unchecked(
            () -> Json.MAPPER.getSerializerProviderInstance().findValueSerializer(type))
        instanceof BeanSerializerBase;
  }

  private static String name(JavaType type) {
    Class<?> boxed = Primitives.wrap(type.getRawClass());
    if (Number.class.isAssignableFrom(boxed)) {
      return "number";
    }
    boolean isObject =
        hasFields(type) || type.isMapLikeType() || type.isTypeOrSubTypeOf(Iterable.class);
    return isObject ? "object" : TYPE_NAMES.getOrDefault(boxed, "string");
  }

  private static String values(JavaType type) {
    if (!type.isEnumType()) {
      return "";
    }
    StringJoiner labels = new StringJoiner(", ", "One of ", ".");
    StringBuilder comments = new StringBuilder();
    for (Object value : type.getRawClass().getEnumConstants()) {
      String label = "`" + Wording.label((Enum<?>) value) + "`";
      String comment = Javadoc.of((Enum<?>) value);
      labels.add(label);
      comments.append(comment.isEmpty() ? "" : "<br>" + label + ": " + comment);
    }
    return labels + comments.toString();
  }

  private static String sentence(String phrase) {
    return StringUtils.capitalize(phrase) + (phrase.isEmpty() || phrase.endsWith(".") ? "" : ".");
  }
}
