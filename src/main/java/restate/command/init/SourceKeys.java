package restate.command.init;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import restate.config.Configuration;
import restate.format.catalog.Formats;

/**
 * The keys under {@code source} that have been chosen so far, in the order in which they are
 * written.
 *
 * @param base the folder of the configuration, against which paths are resolved
 */
record SourceKeys(Map<String, Choice> choices, Path base) {

  /** A key's value, with the reason for it. */
  record Choice(String value, String why, boolean isGuess) {}

  static SourceKeys given(Map<String, String> values, Path base) {
    Map<String, Choice> choices = new LinkedHashMap<>();
    values.forEach((key, value) -> choices.put(key, new Choice(value, "as given", false)));
    return new SourceKeys(choices, base);
  }

  boolean has(String key) {
    return choices.containsKey(key);
  }

  /** Adds a key, unless it has been given or chosen already. */
  SourceKeys found(String key, Object value, String why) {
    return with(key, new Choice(value.toString(), why, false));
  }

  SourceKeys guessed(String key, Object value, String why) {
    return with(key, new Choice(value.toString(), why, true));
  }

  /** Returns the settings that these keys give, for a table that has no columns yet. */
  Configuration.Draft parse() {
    ConfigurationDraft draft = new ConfigurationDraft();
    writeTo(draft);
    return Configuration.draft(draft.text(), base, Formats.ALL);
  }

  /** Writes the keys. Those that are given as {@code a.b} go last, as the mapping {@code a}. */
  void writeTo(ConfigurationDraft draft) {
    draft.section("source", "");
    Map<String, StringJoiner> mappings = new LinkedHashMap<>();
    for (String key : choices.keySet()) {
      Choice choice = requireNonNull(choices.get(key));
      int dot = key.indexOf('.');
      if (dot > 0) {
        mappings
            .computeIfAbsent(key.substring(0, dot), any -> new StringJoiner(", ", "{", "}"))
            .add(key.substring(dot + 1) + ": " + ConfigurationDraft.inFlow(choice.value()));
      } else {
        String yaml =
            key.startsWith("ignore")
                ? ConfigurationDraft.list(Splitter.on(',').splitToList(choice.value()))
                : ConfigurationDraft.scalar(choice.value());
        draft.setYaml("  " + key, yaml, choice.why(), choice.isGuess());
      }
    }
    mappings.forEach((key, yaml) -> draft.setYaml("  " + key, yaml.toString(), "as given", false));
  }

  private SourceKeys with(String key, Choice choice) {
    Map<String, Choice> more = new LinkedHashMap<>(choices);
    more.putIfAbsent(key, choice);
    return new SourceKeys(more, base);
  }
}
