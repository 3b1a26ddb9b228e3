package restate.config;

import com.google.common.base.Splitter;
import java.util.List;
import restate.error.Failure;

/**
 * The one declaration of a key of the configuration. The parser reads through it, and the check for
 * unknown keys, the JSON Schema and the reference page are made from it. A plain {@code Key} is a
 * section, and a {@link ValueKey} has a value.
 *
 * <p>In a path such as {@code rollups.NAME.by[]}, {@code NAME} stands for names that the user
 * chooses, and {@code []} marks a list. A key is read from its <em>scope</em>: the named entry or
 * the list's element that it lies in, or else the whole file.
 */
public sealed class Key permits ValueKey {
  static final String ANY_NAME = "NAME";
  static final String LIST = "[]";

  private final List<String> steps;
  private final String name;
  private final String description;

  Key(String path, String description) {
    this.steps = Splitter.on('.').splitToList(path);
    this.name = steps.get(steps.size() - 1).replace(LIST, "");
    this.description = description;
  }

  Key(Key any, String name) {
    this.steps = List.of(ANY_NAME);
    this.name = name;
    this.description = any.description;
  }

  List<String> steps() {
    return steps;
  }

  /** Returns the last part of the path. */
  public String name() {
    return name;
  }

  boolean isList() {
    return steps.get(steps.size() - 1).endsWith(LIST);
  }

  /** Returns the description as Markdown, with a line for each paragraph or item of a list. */
  String description() {
    return description.strip().replaceAll("\n(?!- ) *", " ");
  }

  /** Returns the section that has this key, which is empty if the file lacks it. */
  public YamlSection parent(YamlSection scope) {
    YamlSection section = scope;
    for (String step : steps.subList(scopeLength(), steps.size() - 1)) {
      section = section.section(step);
    }
    return section;
  }

  /** Returns true if the key is there and is not blank. */
  public boolean isSet(YamlSection scope) {
    return parent(scope).has(name);
  }

  /** Returns true if the key is there, even with no value. */
  boolean isWritten(YamlSection scope) {
    return parent(scope).keys().contains(name);
  }

  /** Returns the mapping below this key, which is empty if the file lacks it. */
  public YamlSection section(YamlSection scope) {
    return parent(scope).section(name);
  }

  /** Returns the mappings of a list. */
  List<YamlSection> sections(YamlSection scope) {
    return parent(scope).sections(name);
  }

  /** Returns a fault at the line of this key, which must be written in the file. */
  public Failure error(YamlSection scope, String message) {
    return parent(scope).error(name, message);
  }

  private int scopeLength() {
    int length = steps.size() - 1;
    while (length > 0
        && !steps.get(length - 1).equals(ANY_NAME)
        && !steps.get(length - 1).endsWith(LIST)) {
      length--;
    }
    return length;
  }
}
