package restate.config;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Makes the JSON Schema of a configuration file from the declared keys.
 *
 * <p>The schema accepts all that the parser does. The parser reads every value as text, whereas an
 * editor may take it for a number or a boolean. Any key may be blank, and none is required, since
 * another file or a flag may give it.
 */
public final class ConfigurationSchema {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private ConfigurationSchema() {}

  /** Returns the schema as the text of a JSON file. */
  public static String text(
      List<SettingsSection<?>> sections, List<? extends FormatSettings> formats) {
    ObjectNode schema = NODES.objectNode();
    schema.put("$schema", "https://json-schema.org/draft/2020-12/schema");
    schema.put("$comment", "The configuration of a restate table, from: restate validate --schema");
    schema.setAll(element(KeyTree.of(new FormatKeys(formats), sections)));
    return schema.toPrettyString() + "\n";
  }

  private static ObjectNode described(KeyTree node) {
    ObjectNode schema = NODES.objectNode().put("description", description(node));
    valueKey(node)
        .flatMap(ValueKey::defaultText)
        .ifPresent(text -> schema.set("default", typed(text)));
    schema.setAll(element(node));
    if (node.key().filter(Key::isList).isPresent()) {
      // A single element may stand for a list, so its rules apply both here and to the items.
      schema.withArray("type").add("array");
      if (schema.has("anyOf")) {
        schema.withArray("anyOf").addObject().put("type", "array");
      }
      schema.set("items", element(node));
    }
    return schema;
  }

  private static String description(KeyTree node) {
    return node.key()
        .map(Key::description)
        .orElseGet(() -> description(node.children().values().iterator().next()));
  }

  /** Returns the schema of one value or mapping. */
  private static ObjectNode element(KeyTree node) {
    ObjectNode schema = NODES.objectNode();
    ArrayNode types = schema.putArray("type");
    valueKey(node).ifPresent(key -> addValue(schema, key.type()));
    if (!node.children().isEmpty()) {
      types.add("object");
      schema.put("additionalProperties", false);
      node.children().forEach((name, child) -> addProperty(schema, name, described(child)));
    }
    types.add("null");
    return schema;
  }

  private static void addProperty(ObjectNode schema, String name, ObjectNode property) {
    if (name.equals(Key.ANY_NAME)) {
      schema.set("additionalProperties", property);
    } else if (name.startsWith(Key.ANY_NAME)) {
      String ending = name.substring(Key.ANY_NAME.length());
      schema.withObjectProperty("patternProperties").set(ending + "$", property);
    } else {
      schema.withObjectProperty("properties").set(name, property);
    }
  }

  private static void addValue(ObjectNode schema, ValueType<?> type) {
    ArrayNode words = NODES.arrayNode();
    type.words().forEach(word -> words.add(typed(word)));
    Optional<String> pattern = pattern(type);
    if (type.label().isEmpty()) {
      // Editors offer the words of the enum, and the pattern lets them be in any case.
      ArrayNode forms = schema.putArray("anyOf");
      forms.addObject().set("enum", words);
      onlyText(forms.addObject().put("pattern", pattern.orElseThrow()));
    } else {
      pattern.ifPresent(regex -> schema.put("pattern", regex));
      if (!words.isEmpty()) {
        schema.set("examples", words);
      }
    }
    addTypes(schema, pattern.orElse(".*"));
  }

  /** A pattern tests only strings, so one number and one boolean stand for all of their kind. */
  private static void addTypes(ObjectNode schema, String pattern) {
    ArrayNode types = schema.withArray("type").add("string");
    if ("1".matches(pattern)) {
      types.add("number");
    } else if ("0".matches(pattern)) {
      types.add("number");
      schema.putObject("if").put("const", 0);
      onlyText(schema.putObject("else"));
    }
    if ("true".matches(pattern)) {
      types.add("boolean");
    }
  }

  private static void onlyText(ObjectNode schema) {
    schema.putArray("type").add("string").add("null");
  }

  /** Returns empty if the schema cannot tell which texts the type takes. */
  private static Optional<String> pattern(ValueType<?> type) {
    if (type.shape() == null && !type.label().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        Stream.concat(
                type.words().stream().map(ConfigurationSchema::inAnyCase),
                Stream.ofNullable(type.shape()))
            .collect(joining("|", "^(?:", ")$")));
  }

  /** JSON Schema's patterns have no flag that ignores case. */
  private static String inAnyCase(String word) {
    return word.chars()
        .mapToObj(
            letter ->
                Character.isLetter(letter)
                    ? "[" + (char) letter + (char) Character.toUpperCase(letter) + "]"
                    : Character.toString(letter))
        .collect(joining());
  }

  /** Returns the value as an editor's YAML reads it. */
  private static JsonNode typed(String text) {
    if (text.matches("true|false")) {
      return BooleanNode.valueOf(Boolean.parseBoolean(text));
    }
    return text.matches("[0-9]{1,9}") ? new IntNode(Integer.parseInt(text)) : new TextNode(text);
  }

  private static Optional<ValueKey<?>> valueKey(KeyTree node) {
    return node.key().orElse(null) instanceof ValueKey<?> key ? Optional.of(key) : Optional.empty();
  }
}
