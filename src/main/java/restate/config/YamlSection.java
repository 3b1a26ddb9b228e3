package restate.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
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
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import restate.config.Fault.Kind;
import restate.config.Fault.Subject;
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
  static final String NOT_A_SECTION = "expected lines of key: value here.";
  private static final String NOT_A_VALUE =
      " must be a single value. Put it in quotes if it has { or [.";

  private final Document document;
  private final String prefix;
  private final Map<String, NodeTuple> entries = new LinkedHashMap<>();

  /** The element of a list that this mapping is, or is in. */
  private final @Nullable Node element;

  private boolean isRepaired;

  /**
   * A configuration's text, as one reading sees it.
   *
   * @param file the table's own file, or an empty string if there is none
   * @param folder where relative paths start, for a value that is in no file
   */
  record Document(
      MappingNode root,
      String file,
      Path folder,
      Map<String, String> environment,
      Repairs repairs) {
    static Document of(String yaml, Path folder, Map<String, String> environment) {
      MappingNode root = YamlFiles.parse("", yaml.getBytes(UTF_8));
      return new Document(root, "", folder, environment, new Repairs());
    }

    Document with(Repairs other) {
      return new Document(root, file, folder, environment, other);
    }

    YamlSection open() {
      return new YamlSection(this, "", root, null);
    }
  }

  private YamlSection(
      Document document, String prefix, @Nullable Node node, @Nullable Node element) {
    this.document = document;
    this.prefix = prefix;
    this.element = element;
    if (node instanceof MappingNode mapping) {
      mapping.getValue().forEach(this::add);
    } else if (node != null && !YamlFiles.isBlank(node)) {
      throw fault(node, subject(prefix.replaceFirst("\\.$", ""), "", node), NOT_A_SECTION);
    }
  }

  private void add(NodeTuple entry) {
    Repairs repairs = document.repairs();
    Node name = entry.getKeyNode();
    if (repairs.leavesOut(name) || repairs.leavesOut(entry.getValueNode())) {
      isRepaired = true;
      return;
    }
    if (!(name instanceof ScalarNode written)) {
      throw fault(name, new Subject(prefix, "", Kind.ELEMENT, name, null), "a key" + NOT_A_VALUE);
    }
    String key = repairs.meant(name).orElse(written.getValue());
    if (entries.put(key, entry) != null) {
      Subject twin = new Subject(prefix + key + " again", "", Kind.ELEMENT, name, null);
      throw fault(name, twin, prefix + key + " is set twice. Keep one.");
    }
  }

  static YamlSection empty() {
    return Document.of("", Path.of("/"), Map.of()).open();
  }

  /** Returns the folder of the file that has this key, where the key's relative paths start. */
  Path base(String key) {
    return node(key)
        .flatMap(Node::getStartMark)
        .map(mark -> Path.of(mark.getName()).getParent())
        .orElse(document.folder());
  }

  /** Returns the key's name as messages give it, with those of the sections around it. */
  String pathOf(String key) {
    return prefix + key;
  }

  /**
   * Returns true if a faulty key has been left out. What is read is then only checked further, so a
   * parser may put anything in place of a key that it needs.
   */
  public boolean isRepaired() {
    return isRepaired;
  }

  public Set<String> keys() {
    return entries.keySet();
  }

  boolean has(String key) {
    return node(key).isPresent();
  }

  /** Returns the mappings of a list. A single mapping counts as a list of one. */
  List<YamlSection> sections(String key) {
    return elements(key).map(node -> element(key, node)).toList();
  }

  /** Returns the same, but passes over whatever is no mapping. */
  List<YamlSection> mappings(String key) {
    return isSection(key)
        ? List.of(section(key))
        : elements(key)
            .filter(MappingNode.class::isInstance)
            .map(one -> element(key, one))
            .toList();
  }

  boolean isSection(String key) {
    return node(key).filter(MappingNode.class::isInstance).isPresent();
  }

  public YamlSection section(String key) {
    return new YamlSection(document, prefix + key + ".", node(key).orElse(null), element);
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
    String value = document.environment().getOrDefault(variable, "");
    if (value.isEmpty()) {
      // The name stays out of the message: it may be the password, put there by mistake.
      Node name = keyNode(key);
      throw fault(
          name,
          new Subject(prefix + key, "", Kind.UNSET_VARIABLE, name, null),
          "the variable that " + prefix + key + " names is not set. Export it.");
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
                ? mapping.apply(element(key, node))
                : parse(key, node, value));
      } catch (IllegalArgumentException e) {
        throw fault(
            node,
            new Subject(prefix + key, "", Kind.ELEMENT, node, null),
            prefix + key + " cannot have this: " + e.getMessage() + ".");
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

  public Fault error(String key, String message) {
    Node name = keyNode(key);
    return fault(name, subject(prefix + key, key + " " + textOf(node(key)), name), message);
  }

  /**
   * Returns the fault of a key that nothing declares.
   *
   * @param meant the key that it is a near miss of, as which it is then read
   */
  Fault unknown(String key, Optional<String> meant, String message) {
    Node name = keyNode(key);
    return fault(
        name, new Subject(prefix + key, "", Kind.UNKNOWN_KEY, name, meant.orElse(null)), message);
  }

  /**
   * Returns a failure with the place of a key, or else of the nearest section that would have it.
   *
   * @param path the key, after its sections. It may end in an element of the key's list.
   */
  Fault locate(Failure failure, List<String> path) {
    Optional<Node> found = Optional.empty();
    Optional<Node> value = Optional.empty();
    YamlSection section = this;
    for (String step : path) {
      Optional<String> key = section.keys().stream().filter(step::equalsIgnoreCase).findFirst();
      if (key.isEmpty()) {
        Optional<Node> inList =
            value.stream()
                .flatMap(this::elementsOf)
                .filter(node -> textOf(Optional.of(node)).equalsIgnoreCase(step))
                .findFirst();
        found = inList.isPresent() ? inList : found;
        break;
      }
      found = Optional.of(section.keyNode(key.get()));
      value = section.node(key.get());
      section = section.isSection(key.get()) ? section.section(key.get()) : empty();
    }
    String named = path.get(path.size() - 1) + " " + textOf(value);
    return new Fault(
        failure.code(),
        document.file(),
        found.flatMap(Node::getStartMark),
        failure.getMessage(),
        new Subject(String.join(".", path), named, Kind.KEY, found.orElse(null), null));
  }

  /** What is wrong in an element of a list leaves out all of that element. */
  private Subject subject(String key, String value, Node node) {
    return element == null
        ? new Subject(key, value, Kind.KEY, node, null)
        : new Subject(key, value, Kind.ELEMENT, element, null);
  }

  private Fault fault(Node at, Subject subject, String message) {
    return new Fault(
        ErrorCode.CONFIG, document.file(), at.getStartMark(), Wording.printable(message), subject);
  }

  private Node keyNode(String key) {
    return requireNonNull(entries.get(key)).getKeyNode();
  }

  private YamlSection element(String key, Node node) {
    return new YamlSection(document, prefix + key + ".", node, node);
  }

  private Optional<Node> node(String key) {
    return Optional.ofNullable(entries.get(key))
        .map(NodeTuple::getValueNode)
        .filter(node -> !YamlFiles.isBlank(node));
  }

  private Stream<Node> elements(String key) {
    return node(key).stream().flatMap(this::elementsOf);
  }

  private Stream<Node> elementsOf(Node node) {
    return node instanceof SequenceNode list
        ? list.getValue().stream().filter(one -> !document.repairs().leavesOut(one))
        : Stream.of(node);
  }

  /** Parses each single value of a key, and adds the faults. */
  void checkValues(String key, Function<String, ?> parser, Faults faults) {
    elements(key)
        .filter(ScalarNode.class::isInstance)
        .forEach(node -> faults.attempt(() -> parse(key, node, parser)));
  }

  private <T> T parse(String key, Node node, Function<String, T> parser) {
    Subject subject =
        node(key).equals(Optional.of(node))
            ? subject(prefix + key, textOf(Optional.of(node)), node)
            : new Subject(prefix + key, textOf(Optional.of(node)), Kind.ELEMENT, node, null);
    if (!(node instanceof ScalarNode scalar)) {
      throw fault(node, subject, prefix + key + NOT_A_VALUE);
    }
    try {
      return parser.apply(scalar.getValue());
    } catch (IllegalArgumentException | DateTimeException e) {
      throw fault(node, subject, invalid(prefix + key, scalar.getValue(), e));
    }
  }

  static String invalid(String name, String text, RuntimeException cause) {
    String reason = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
    return name + " cannot be " + Wording.quoted(Secrets.redact(text)) + ": " + reason + ".";
  }

  private static String textOf(Optional<Node> node) {
    return node.orElse(null) instanceof ScalarNode scalar ? scalar.getValue() : "";
  }
}
