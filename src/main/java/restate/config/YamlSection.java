package restate.config;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;
import restate.error.Wording;

/**
 * One YAML mapping, read with line numbers. Values stay as text until they are parsed, so YAML's
 * implicit typing (of {@code 010} as a number, for example) has no effect. Settings are read from
 * it through their {@link Key}s.
 */
public final class YamlSection {
  private static final LoadSettings SETTINGS = LoadSettings.builder().build();
  private static final int DEEPEST = 32;

  private final String file;
  private final Path base;
  private final String prefix;
  private final Map<String, NodeTuple> entries = new LinkedHashMap<>();

  private final Map<String, String> environment;

  private YamlSection(
      String file, Path base, String prefix, @Nullable Node node, Map<String, String> environment) {
    this.environment = environment;
    this.file = file;
    this.base = base;
    this.prefix = prefix;
    if (node instanceof MappingNode mapping) {
      for (NodeTuple entry : mapping.getValue()) {
        String key = scalar(entry.getKeyNode(), "a key");
        if (entries.put(key, entry) != null) {
          throw error(entry.getKeyNode(), prefix + key + " is set twice. Keep one.");
        }
      }
    } else if (node != null && !isBlank(node)) {
      throw error(node, "expected lines of key: value here.");
    }
  }

  static YamlSection empty() {
    return new YamlSection("", Path.of(""), "", null, Map.of());
  }

  static YamlSection read(Path path, Map<String, String> environment) {
    if (Files.isDirectory(path)) {
      throw new Failure(
          ErrorCode.CONFIG,
          path
              + " is a folder, which only load and status take. Name one of its files with --config.");
    }
    try {
      return parse(path.toString(), path.resolveSibling(""), Files.readAllBytes(path), environment);
    } catch (IOException e) {
      throw unreadable(path.toString(), e);
    }
  }

  static YamlSection parse(String file, Path base, byte[] yaml, Map<String, String> environment) {
    try {
      checkDepth(file, yaml);
      Optional<Node> root =
          new Compose(SETTINGS).composeInputStream(new ByteArrayInputStream(yaml));
      return new YamlSection(file, base, "", root.orElse(null), environment);
    } catch (MarkedYamlEngineException e) {
      // The exception's own message quotes the line, which may hold a password.
      throw new Failure(
          ErrorCode.CONFIG,
          where(file, e.getProblemMark()) + "this is not valid YAML: " + e.getProblem() + ".");
    } catch (YamlEngineException e) {
      throw unreadable(file, e);
    }
  }

  private static Failure unreadable(String file, Exception cause) {
    return new Failure(
        ErrorCode.CONFIG,
        "Cannot read the configuration " + file + ": " + Failure.reason(cause) + ".",
        cause);
  }

  /** Limits the nesting before the library builds nodes recursively. Parsing does not recurse. */
  private static void checkDepth(String file, byte[] yaml) {
    int depth = 0;
    for (Event event : new Parse(SETTINGS).parseInputStream(new ByteArrayInputStream(yaml))) {
      depth +=
          event instanceof CollectionStartEvent ? 1 : event instanceof CollectionEndEvent ? -1 : 0;
      if (depth > DEEPEST) {
        throw new Failure(
            ErrorCode.CONFIG,
            where(file, event.getStartMark())
                + "lists and mappings nest deeper than the limit of "
                + DEEPEST
                + " levels. No setting needs that many.");
      }
    }
  }

  /** Returns the folder against which a relative path in this key's value is resolved. */
  Path base(String key) {
    return base;
  }

  /** Returns the key's name as messages give it, with those of the sections around it. */
  String pathOf(String key) {
    return prefix + key;
  }

  public Set<String> keys() {
    return entries.keySet();
  }

  boolean has(String key) {
    return node(key).isPresent();
  }

  /** Returns the mappings of a list. A single mapping counts as a list of one. */
  List<YamlSection> sections(String key) {
    return elements(key)
        .map(node -> new YamlSection(file, base, prefix + key + ".", node, environment))
        .toList();
  }

  /** Returns the same, but passes over whatever is no mapping. */
  List<YamlSection> mappings(String key) {
    return elements(key)
        .filter(MappingNode.class::isInstance)
        .map(node -> new YamlSection(file, base, prefix + key + ".", node, environment))
        .toList();
  }

  boolean isSection(String key) {
    return node(key).filter(MappingNode.class::isInstance).isPresent();
  }

  YamlSection section(String key) {
    return new YamlSection(file, base, prefix + key + ".", node(key).orElse(null), environment);
  }

  /** Parses a key's value. The parser reports errors as {@link IllegalArgumentException}. */
  <T> Optional<T> value(String key, Function<String, T> parser) {
    return node(key).map(node -> parse(key, node, parser));
  }

  Optional<String> text(String key) {
    return value(key, Function.identity());
  }

  /**
   * Returns the secret in the environment variable that the key names. It is looked up on use, so
   * commands that do not connect do not need it.
   */
  Optional<Supplier<String>> secret(String key) {
    return text(key).map(variable -> () -> lookUpSecret(key, variable));
  }

  /** Returns the value of the environment variable that the key names, which is no secret. */
  Optional<String> variable(String key) {
    return text(key).map(variable -> lookUp(key, variable));
  }

  private String lookUpSecret(String key, String variable) {
    String secret = lookUp(key, variable);
    Secrets.register(secret);
    return secret;
  }

  private String lookUp(String key, String variable) {
    String value = environment.getOrDefault(variable, "");
    if (value.isEmpty()) {
      // The name stays out of the message: it may be the password, put there by mistake.
      throw error(key, "the variable that " + prefix + key + " names is not set. Export it.");
    }
    return value;
  }

  /** Parses a list. A single value counts as a list of one. */
  <T> List<T> list(String key, Function<String, T> parser) {
    return elements(key).map(node -> parse(key, node, parser)).toList();
  }

  /** Parses a list whose elements are each a single value or a mapping. */
  <T> List<T> list(String key, Function<String, T> value, Function<YamlSection, T> mapping) {
    List<T> parsed = new ArrayList<>();
    for (Node node : elements(key).toList()) {
      try {
        parsed.add(
            node instanceof MappingNode
                ? mapping.apply(new YamlSection(file, base, prefix + key + ".", node, environment))
                : parse(key, node, value));
      } catch (IllegalArgumentException e) {
        throw error(node, prefix + key + " cannot have this: " + e.getMessage() + ".");
      }
    }
    return parsed;
  }

  /** Returns a mapping of settings for Hive or Hadoop, and registers the secrets among them. */
  Map<String, String> asSettings() {
    Map<String, String> settings = Maps.toMap(keys(), key -> text(key).orElse(""));
    settings.forEach(Secrets::registerSetting);
    return settings;
  }

  public Failure error(String key, String message) {
    return error(requireNonNull(entries.get(key)).getKeyNode(), message);
  }

  private Failure error(Node node, String message) {
    return new Failure(
        ErrorCode.CONFIG, where(file, node.getStartMark()) + Wording.printable(message));
  }

  private Optional<Node> node(String key) {
    return Optional.ofNullable(entries.get(key))
        .map(NodeTuple::getValueNode)
        .filter(node -> !isBlank(node));
  }

  private Stream<Node> elements(String key) {
    Node node = node(key).orElse(null);
    return node instanceof SequenceNode list ? list.getValue().stream() : Stream.ofNullable(node);
  }

  private <T> T parse(String key, Node node, Function<String, T> parser) {
    String text = scalar(node, prefix + key);
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw error(node, invalid(prefix + key, text, e));
    }
  }

  static String invalid(String name, String text, RuntimeException cause) {
    String reason = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
    return name + " cannot be " + Wording.quoted(Secrets.redact(text)) + ": " + reason + ".";
  }

  private String scalar(Node node, String what) {
    if (node instanceof ScalarNode scalar) {
      return scalar.getValue();
    }
    throw error(node, what + " must be a single value. Put it in quotes if it has { or [.");
  }

  private static boolean isBlank(Node node) {
    return node instanceof ScalarNode scalar && scalar.isPlain() && scalar.getValue().isEmpty();
  }

  private static String where(String file, Optional<Mark> mark) {
    return file.isEmpty()
        ? ""
        : file + mark.map(at -> ", line " + (at.getLine() + 1)).orElse("") + ": ";
  }
}
