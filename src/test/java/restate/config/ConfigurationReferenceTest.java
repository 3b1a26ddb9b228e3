package restate.config;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import restate.app.InstalledExtensions;
import restate.format.catalog.Formats;
import restate.testing.GeneratedPage;

/** Makes the reference page, and the schema that the sample uses, from the declared keys. */
class ConfigurationReferenceTest {
  private static final String INTRODUCTION =
      """
      # Configuration

      One YAML file describes one table. restate reads the file that `--config` names, or else
      `$RESTATE_CONFIG`, or else `./restate.yaml`. `restate init` writes one, and `restate validate`
      checks one.

      %s

      ## How to write values

      - **Names.** `source.zone` is the key `zone` in the section `source`. `NAME` stands for a name
        that you choose, and `[]` for each element of a list. An unknown key is an error.
      - **Values** are read as text, so `010` stays `010`. A choice such as `orc` may be in any case. A
        blank value leaves its key unset. Put quotes around a value that starts with `{` or `[`, and
        between braces or brackets around one that has a comma. A single value may stand for a list.
      - **Durations** are a whole number and a unit: `30s`, `10m`, `2h` or `30d`.
      - **Paths** are relative to the file in which they are written. Where a URI is allowed, it is
        any of Hadoop's, such as `hdfs:///lake` or `s3a://bucket/lake`.
      - **Secrets** stay out of the file. A key that ends in `-env` names the environment variable that
        has the value, which only the commands that connect need.
      - **Precedence.** A [flag](commands.md#common-flags) comes first, then `$RESTATE_URL`, then the
        file, then the file that it `extends`, and then the default. For a table that exists, the flags
        can replace the file altogether.

      ## Help in an editor

      An editor with the YAML language server, such as VS Code or Neovim, completes the keys, shows
      these descriptions and marks typos. `init` sets that up: it writes the JSON Schema to
      `.restate-schema.json` beside the configuration, and names it in the first line.

      ```yaml
      # yaml-language-server: $schema=.restate-schema.json
      ```

      Commit that file, which serves all configurations in its folder. restate itself never reads it.
      After an upgrade, write it again with `restate validate --schema > .restate-schema.json`.
      """;

  @Test
  void pageIsUpToDate() {
    Map<String, List<Key>> byTitle = new LinkedHashMap<>();
    for (KeyGroup group :
        KeyTree.groups(new FormatKeys(Formats.ALL), InstalledExtensions.ALL.settings())) {
      byTitle.computeIfAbsent(group.title(), title -> new ArrayList<>()).addAll(group.keys());
    }
    String contents =
        byTitle.keySet().stream().map(ConfigurationReferenceTest::link).collect(joining(" ·\n"));
    StringBuilder page = new StringBuilder(INTRODUCTION.replace("%s", contents));
    byTitle.forEach(
        (title, keys) -> {
          page.append("\n## ").append(title).append('\n');
          keys.forEach(key -> page.append('\n').append(entry(key)).append('\n'));
        });

    GeneratedPage.check("configuration.md", page.toString());
  }

  @Test
  void schemaIsUpToDate() {
    GeneratedPage.check(
        "configuration.schema.json",
        ConfigurationSchema.text(InstalledExtensions.ALL.settings(), Formats.ALL));
  }

  private static String link(String title) {
    return "[" + title + "](#" + title.toLowerCase(Locale.ROOT).replace(' ', '-') + ")";
  }

  private static String entry(Key key) {
    String path = String.join(".", key.steps()).replaceFirst("\\[]$", "");
    String values = key instanceof ValueKey<?> value ? values(value) : "a section";
    return "**`"
        + path
        + "`**: "
        + values
        + (key.isList() ? ", or a list of them" : "")
        + (key instanceof ValueKey<?> value
            ? value.defaultText().map(text -> ". Default: `" + text + "`").orElse("")
            : "")
        + ".\\\n"
        + key.description();
  }

  private static String values(ValueKey<?> key) {
    List<String> forms = new ArrayList<>();
    key.type().words().forEach(word -> forms.add("`" + word + "`"));
    if (!key.type().label().isEmpty()) {
      forms.add(key.type().label());
    }
    String last = forms.remove(forms.size() - 1);
    return forms.isEmpty() ? last : String.join(", ", forms) + " or " + last;
  }
}
