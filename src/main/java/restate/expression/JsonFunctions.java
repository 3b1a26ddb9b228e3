package restate.expression;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.model.ColumnType;

/** Reads and writes JSON with Jackson. Numbers keep their digits. */
final class JsonFunctions {
  private static final Pattern STEP =
      Pattern.compile("\\.([^.\\[*]+)|\\['([^']*)'\\]|\\[(\\d{1,9})\\]|\\[\\*\\]");
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .addModule(
              new SimpleModule()
                  .addSerializer(Instant.class, ToStringSerializer.instance)
                  .addSerializer(LocalDate.class, ToStringSerializer.instance))
          .build();

  /** Adds what one step of a path finds in a node. */
  private interface Step extends BiConsumer<JsonNode, List<JsonNode>> {}

  private JsonFunctions() {}

  static Term<String> get(Term<String> json, Term<String> path) {
    return Term.of(ColumnType.STRING, json, path.map(JsonFunctions::steps), JsonFunctions::get);
  }

  static String write(Object value) {
    try {
      String json = JSON.writeValueAsString(value);
      ValueFault.checkLength(json.length());
      return json;
    } catch (JsonProcessingException e) {
      throw new ValueFault("a value cannot be written as JSON");
    }
  }

  private static List<Step> steps(String path) {
    List<Step> steps = new ArrayList<>();
    Matcher step = STEP.matcher(path);
    int at = path.startsWith("$") ? 1 : -1;
    for (; at > 0 && step.region(at, path.length()).lookingAt(); at = step.end()) {
      String field = step.group(1) != null ? step.group(1) : step.group(2);
      if (field != null) {
        steps.add((node, found) -> addField(node, field, found));
      } else if (step.group(3) != null) {
        int index = Integer.parseInt(step.group(3));
        steps.add((node, found) -> found.add(node.path(index)));
      } else {
        steps.add(
            (node, found) -> (node.isArray() ? node : List.<JsonNode>of()).forEach(found::add));
      }
    }
    if (at != path.length()) {
      throw new ValueFault("a JSON path is not of the form $.name[0]['other name'][*]");
    }
    return steps;
  }

  /** As in Hive, the field of an array is that of each of its elements. */
  private static void addField(JsonNode node, String field, List<JsonNode> found) {
    (node.isArray() ? node : List.of(node)).forEach(one -> found.add(one.path(field)));
  }

  private static @Nullable String get(String json, List<Step> steps) {
    List<JsonNode> nodes;
    try {
      nodes = List.of(JSON.readTree(json));
    } catch (StreamConstraintsException | NumberFormatException e) {
      throw new ValueFault("JSON is nested too deeply, or has too long a name or number");
    } catch (JsonProcessingException e) {
      return null;
    }
    for (Step step : steps) {
      List<JsonNode> found = new ArrayList<>();
      nodes.forEach(node -> step.accept(node, found));
      found.removeIf(JsonNode::isMissingNode);
      nodes = found;
    }
    if (nodes.size() != 1) {
      return nodes.isEmpty() ? null : JSON.createArrayNode().addAll(nodes).toString();
    }
    JsonNode node = nodes.get(0);
    if (node.isNull() || node.isMissingNode()) {
      return null;
    }
    return node.isContainerNode() ? node.toString() : node.asText();
  }
}
