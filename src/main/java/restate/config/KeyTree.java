package restate.config;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.jspecify.annotations.Nullable;
import restate.error.Failure;

/** The declared keys, nested as in a file. It finds the keys that nothing declares. */
final class KeyTree {
  private final Map<String, KeyTree> children = new LinkedHashMap<>();
  private @Nullable Key key;

  private KeyTree() {}

  /** Returns all declarations, in the order of the reference page. */
  static List<KeyGroup> groups(FormatKeys formats, List<SettingsSection<?>> sections) {
    List<KeyGroup> groups = new ArrayList<>();
    Collections.addAll(
        groups, TableKeys.KEYS, ColumnKeys.KEYS, PartitionBySection.KEYS, SourceSettings.KEYS);
    groups.addAll(formats.groups());
    Collections.addAll(
        groups,
        ShapingSettings.KEYS,
        UniqueSection.KEYS,
        Retention.KEYS,
        HiveSettings.KEYS,
        IcebergSettings.KEYS,
        CatalogSettings.KEYS,
        YarnSettings.KEYS);
    for (SettingsSection<?> section : sections) {
      groups.add(section.keys());
    }
    groups.add(FormatKeys.KAFKA);
    return groups;
  }

  static KeyTree of(FormatKeys formats, List<SettingsSection<?>> sections) {
    KeyTree root = new KeyTree();
    for (KeyGroup group : groups(formats, sections)) {
      for (Key key : group.keys()) {
        root.add(key);
      }
    }
    return root;
  }

  private void add(Key declared) {
    KeyTree node = this;
    for (String step : declared.steps()) {
      node = node.children.computeIfAbsent(step.replace(Key.LIST, ""), any -> new KeyTree());
    }
    checkState(node.key == null, "%s is declared twice", declared.steps());
    node.key = declared;
  }

  /** Returns empty for the root, and for a section that only the paths of other keys imply. */
  Optional<Key> key() {
    return Optional.ofNullable(key);
  }

  Map<String, KeyTree> children() {
    return Collections.unmodifiableMap(children);
  }

  KeyTree child(Key declared) {
    return requireNonNull(children.get(declared.name()));
  }

  /** Fails on the first unknown key, at any depth. */
  void check(YamlSection section) {
    for (String name : section.keys()) {
      KeyTree child = children.getOrDefault(name, children.get(Key.ANY_NAME));
      if (child == null) {
        throw unknown(section, name);
      } else if (!child.children.isEmpty()) {
        for (YamlSection below : section.mappings(name)) {
          child.check(below);
        }
      }
    }
  }

  /**
   * Adds the fault of each value that is not of its key's type, since a section's parser may give
   * up before it gets that far. All keys must be known.
   */
  void checkValues(YamlSection section, Faults faults) {
    for (String name : section.keys()) {
      KeyTree child = requireNonNull(children.getOrDefault(name, children.get(Key.ANY_NAME)));
      if (child.key instanceof ValueKey<?> value) {
        section.checkValues(name, text -> value.type().parse(text, section.base(name)), faults);
      }
      if (!child.children.isEmpty()) {
        section.mappings(name).forEach(below -> child.checkValues(below, faults));
      }
    }
  }

  /** Fails on the first unknown key of this section itself. */
  void checkTop(YamlSection section) {
    for (String name : section.keys()) {
      if (!children.containsKey(name)) {
        throw unknown(section, name);
      }
    }
  }

  private Failure unknown(YamlSection section, String name) {
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    String nearest =
        Collections.min(
            children.keySet(), Comparator.comparing(known -> distance.apply(name, known)));
    boolean isNearMiss =
        distance.apply(name, nearest) <= Math.min(2, nearest.length() / 2)
            && !section.keys().contains(nearest);
    return section.unknown(
        name,
        Optional.of(nearest).filter(any -> isNearMiss),
        "unknown key " + section.pathOf(name) + ". Did you mean " + section.pathOf(nearest) + "?");
  }
}
