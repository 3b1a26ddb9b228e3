package restate.config;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.Tag;
import restate.error.ErrorCode;
import restate.error.Failure;

/**
 * Reads a configuration file, and lays it over the files that it {@code extends}. Each node of the
 * result keeps the file and line where it was written.
 */
public final class YamlFiles {
  private static final String EXTENDS = TableKeys.EXTENDS.name();
  private static final int DEEPEST = 32;
  private static final int LONGEST_CHAIN = 10;

  /** No setting is deeper, and an alias may make a mapping contain itself. */
  private static final int DEEPEST_MERGE = 6;

  /** Aliases within aliases make very many sections of few lines. */
  private static final int MOST_MERGED_KEYS = 100_000;

  private final List<Path> chain = new ArrayList<>();
  private int mergedKeys;

  private YamlFiles() {}

  static MappingNode read(Path file) {
    if (Files.isDirectory(file)) {
      throw new Failure(
          ErrorCode.CONFIG,
          file
              + " is a folder, which only load, status and validate take. Name one of its files with --config.");
    }
    try {
      return new YamlFiles().readChain(file);
    } catch (IOException e) {
      throw unreadable(file.toString(), e);
    }
  }

  /** Returns the file and those that it extends, up to the first that cannot be read. */
  public static List<Path> chainOf(Path file) {
    YamlFiles files = new YamlFiles();
    try {
      files.readChain(file.normalize());
    } catch (Failure | IOException e) {
      LoggerFactory.getLogger(YamlFiles.class).debug("Cannot read all of {}", file, e);
    }
    return files.chain;
  }

  /** Parses one file's text. The name is empty for text that is in no file. */
  static MappingNode parse(String file, byte[] yaml) {
    LoadSettings settings = LoadSettings.builder().setLabel(file).build();
    try {
      checkDepth(settings, yaml);
      Node root =
          new Compose(settings).composeInputStream(new ByteArrayInputStream(yaml)).orElse(null);
      if (root == null || isBlank(root)) {
        return new MappingNode(Tag.MAP, List.of(), FlowStyle.AUTO);
      } else if (root instanceof MappingNode mapping) {
        return mapping;
      }
      throw new Fault(root.getStartMark(), YamlSection.NOT_A_SECTION);
    } catch (MarkedYamlEngineException e) {
      // The exception's own message quotes the line, which may hold a password.
      throw new Fault(e.getProblemMark(), "this is not valid YAML: " + e.getProblem() + ".");
    } catch (YamlEngineException e) {
      throw unreadable(file, e);
    }
  }

  static boolean isBlank(Node node) {
    return isPlain(node, "");
  }

  private MappingNode readChain(Path file) throws IOException {
    chain.add(file);
    MappingNode own = parse(file.toString(), Files.readAllBytes(file));
    List<NodeTuple> entries = new ArrayList<>(own.getValue());
    List<NodeTuple> links = entries.stream().filter(one -> nameOf(one).equals(EXTENDS)).toList();
    if (links.size() > 1) {
      throw new Fault(links.get(1).getKeyNode().getStartMark(), "extends is set twice. Keep one.");
    }
    entries.removeAll(links);
    own.setValue(entries);
    Node link = links.isEmpty() ? null : links.get(0).getValueNode();
    return link == null || isBlank(link) || unsets(links.get(0))
        ? own
        : merge(readBase(file, link).getValue(), own, 0);
  }

  private MappingNode readBase(Path file, Node link) {
    if (!(link instanceof ScalarNode name)) {
      throw new Fault(link.getStartMark(), "extends takes one file, which may extend another.");
    } else if (chain.size() == LONGEST_CHAIN) {
      throw new Fault(
          link.getStartMark(),
          "extends makes a chain of more than " + LONGEST_CHAIN + " files. Merge some of them.");
    }
    try {
      Path base = file.resolveSibling(name.getValue()).normalize();
      if (isInChain(base)) {
        String circle = chain.stream().map(one -> one + " extends ").collect(joining()) + base;
        throw new Fault(
            link.getStartMark(), "extends goes in a circle: " + circle + ". Take one out.");
      }
      return readChain(base);
    } catch (NoSuchFileException e) {
      throw new Fault(
          link.getStartMark(),
          "extends names "
              + e.getFile()
              + ", which does not exist. Give its path from this file's folder.");
    } catch (IOException | InvalidPathException e) {
      throw new Fault(
          link.getStartMark(),
          "cannot read the file that extends names: " + Failure.reason(e) + ".");
    }
  }

  private boolean isInChain(Path base) throws IOException {
    for (Path known : chain) {
      if (Files.exists(base) && Files.isSameFile(known, base)) {
        return true;
      }
    }
    return false;
  }

  /**
   * An inherited key keeps its place, and new keys follow. A key that one file has twice stays
   * twice, for {@link YamlSection} to refuse.
   */
  private MappingNode merge(List<NodeTuple> base, MappingNode own, int depth) {
    mergedKeys += base.size() + own.getValue().size();
    if (mergedKeys > MOST_MERGED_KEYS) {
      throw new Fault(
          own.getStartMark(),
          "extends would merge over " + MOST_MERGED_KEYS + " keys. Use fewer aliases.");
    }
    ListMultimap<String, NodeTuple> inherited = Multimaps.index(base, YamlFiles::nameOf);
    ListMultimap<String, NodeTuple> written = Multimaps.index(own.getValue(), YamlFiles::nameOf);
    List<NodeTuple> entries = new ArrayList<>();
    for (String name : Sets.union(inherited.keySet(), written.keySet())) {
      List<NodeTuple> before = inherited.get(name);
      List<NodeTuple> after = written.get(name);
      if (after.isEmpty() || before.size() > 1) {
        entries.addAll(before);
      } else if (after.size() > 1) {
        entries.addAll(after);
      } else if (!unsets(after.get(0))) {
        Node old = before.isEmpty() ? null : before.get(0).getValueNode();
        NodeTuple entry = after.get(0);
        entries.add(new NodeTuple(entry.getKeyNode(), over(old, entry.getValueNode(), depth)));
      }
    }
    return new MappingNode(
        Tag.MAP, true, entries, FlowStyle.AUTO, own.getStartMark(), own.getEndMark());
  }

  private Node over(@Nullable Node inherited, Node value, int depth) {
    if (value instanceof MappingNode own && depth < DEEPEST_MERGE) {
      return merge(
          inherited instanceof MappingNode section ? section.getValue() : List.of(),
          own,
          depth + 1);
    }
    // A section whose lines are all commented out must not lose the masks that it inherits.
    return inherited instanceof MappingNode && isBlank(value) ? inherited : value;
  }

  private static boolean unsets(NodeTuple entry) {
    Node value = entry.getValueNode();
    // In null-marker, the word is what the files have.
    return isPlain(value, "~") || (isPlain(value, "null") && !nameOf(entry).equals("null-marker"));
  }

  private static String nameOf(NodeTuple entry) {
    return entry.getKeyNode() instanceof ScalarNode key ? key.getValue() : "";
  }

  private static boolean isPlain(Node node, String text) {
    return node instanceof ScalarNode scalar && scalar.isPlain() && scalar.getValue().equals(text);
  }

  private static Fault unreadable(String file, Exception cause) {
    return new Fault(
        ErrorCode.CONFIG,
        file,
        Optional.empty(),
        "Cannot read the configuration: " + Failure.reason(cause) + ".",
        Fault.Subject.FILE);
  }

  /** Limits the nesting before the library builds nodes recursively. Parsing does not recurse. */
  private static void checkDepth(LoadSettings settings, byte[] yaml) {
    int depth = 0;
    for (Event event : new Parse(settings).parseInputStream(new ByteArrayInputStream(yaml))) {
      depth +=
          event instanceof CollectionStartEvent ? 1 : event instanceof CollectionEndEvent ? -1 : 0;
      if (depth > DEEPEST) {
        throw new Fault(
            event.getStartMark(),
            "lists and mappings nest deeper than the limit of "
                + DEEPEST
                + " levels. No setting needs that many.");
      }
    }
  }
}
