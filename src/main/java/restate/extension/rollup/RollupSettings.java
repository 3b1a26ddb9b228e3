package restate.extension.rollup;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.config.YamlSection;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.Durations;
import restate.model.TableName;
import restate.table.SqlEngine;

/**
 * One entry in the {@code rollups} section of the configuration.
 *
 * @param measures HiveQL aggregates by name, in order
 * @param lateness the allowed lateness, or empty if it is unlimited
 */
record RollupSettings(
    String name,
    Window window,
    List<String> by,
    Optional<String> where,
    Map<String, String> measures,
    Optional<Duration> lateness,
    Trigger early,
    boolean late,
    Mode mode) {
  static final SettingsSection<All> SECTION =
      new SettingsSection<>("rollups", All.class, RollupSettings::readAll);

  private static final Pattern NAME = Pattern.compile("(?!rejects$)[a-z0-9_]+(?<!_panes|_state)");
  private static final Pattern TAKEN =
      Pattern.compile("window_start|window_end|end_day|run|pane|timing|retraction|restate_.*");

  /** What a firing emits. */
  enum Mode {
    ACCUMULATING,
    DISCARDING,
    RETRACTING
  }

  /** The whole {@code rollups} section. */
  record All(List<RollupSettings> rollups) {}

  static List<RollupSettings> of(TableSettings table) {
    return table.section(All.class).map(All::rollups).orElse(List.of());
  }

  private static Optional<All> readAll(YamlSection root, Path base, TableSettings table) {
    YamlSection all = root.section("rollups");
    if (!all.keys().isEmpty()) {
      SqlEngine.checkOffered(table, "The key rollups");
    }
    return Optional.of(
        new All(all.keys().stream().map(name -> read(all, name, table.name())).toList()));
  }

  /**
   * Returns a canonical text of every setting that affects the rollup's rows and panes. The ledger
   * and the rollup's tables store it.
   */
  String definition(String eventTime) {
    return "window: "
        + window
        + " of "
        + eventTime
        + "; by: "
        + by
        + "; where: "
        + where.orElse("true")
        + "; measures: "
        + measures
        + "; allowed-lateness: "
        + lateness.map(Durations::format).orElse("unlimited")
        + "; early: "
        + early
        + "; late: "
        + (late ? "each" : "none")
        + "; mode: "
        + mode.name().toLowerCase(Locale.ROOT);
  }

  RollupColumns with(List<Column> columns) {
    return new RollupColumns(by.size(), columns);
  }

  String rebuildCommand() {
    return "restate rollup rebuild " + name;
  }

  private static RollupSettings read(YamlSection all, String name, TableName table) {
    if (!NAME.matcher(name).matches()
        || (table.table() + "_" + name + "_panes").length() > TableName.LONGEST) {
      throw all.error(
          name,
          "a rollup's name is a short one of a to z, digits and underscores. It cannot be rejects, or end in _panes or _state.");
    }
    YamlSection section =
        all.section(name)
            .allowing(
                "window",
                "by",
                "where",
                "measures",
                "allowed-lateness",
                "early",
                "late",
                "mode",
                "export");
    Window window =
        section
            .value("window", Window::parse)
            .orElseThrow(
                () ->
                    all.error(
                        name, "rollup " + name + " needs a window, such as: window: fixed 1h"));
    Mode mode = section.constant("mode", Mode.class).orElse(Mode.ACCUMULATING);
    Set<String> names = new HashSet<>();
    List<String> by = section.list("by", column -> claim(column, names));
    YamlSection given = section.section("measures");
    Map<String, String> measures = new LinkedHashMap<>();
    for (String key : given.keys()) {
      Map.Entry<String, String> measure =
          given
              .value(key, text -> Map.entry(claim(key, names), measure(text, mode)))
              .orElseThrow(
                  () ->
                      given.error(
                          key, "measure " + key + " needs an aggregate, such as count(*)."));
      measures.put(measure.getKey(), measure.getValue());
    }
    if (measures.isEmpty()) {
      throw all.error(
          name, "rollup " + name + " needs measures, such as: measures: {events: count(*)}");
    }
    return new RollupSettings(
        name,
        window,
        by,
        section.value("where", Expressions::check),
        Collections.unmodifiableMap(measures),
        section.value("allowed-lateness", RollupSettings::lateness).flatMap(found -> found),
        section.value("early", Trigger::parse).orElse(Trigger.EACH),
        section.oneOf("late", "each", "none").orElse("each").equals("each"),
        mode);
  }

  private static String claim(String text, Set<String> names) {
    String name = new Column(text, ColumnType.STRING).name();
    if (TAKEN.matcher(name).matches() || !names.add(name)) {
      throw new IllegalArgumentException("the rollup's tables have a column " + name + " already");
    }
    return name;
  }

  private static String measure(String text, Mode mode) {
    String expression = Expressions.check(text);
    if (mode == Mode.DISCARDING && !Expressions.addsUp(expression)) {
      throw new IllegalArgumentException(
          "mode: discarding takes only a plain count or sum, since its panes must add up");
    }
    return expression;
  }

  private static Optional<Duration> lateness(String text) {
    return text.equals("unlimited") ? Optional.empty() : Optional.of(Durations.parse(text));
  }
}
