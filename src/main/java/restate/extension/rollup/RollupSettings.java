package restate.extension.rollup;

import static restate.config.ValueType.DURATION;
import static restate.config.ValueType.oneOf;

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
import restate.config.Key;
import restate.config.KeyGroup;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.config.ValueKey;
import restate.config.ValueType;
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
  private static final KeyGroup KEYS = new KeyGroup("Rollups");
  private static final Key ROLLUP =
      KEYS.section(
          "rollups.NAME",
          """
          A windowed aggregate that Hive computes and every writing command keeps up to date, in a
          table such as `video_events_NAME`. A name has `a` to `z`, digits and underscores. It
          cannot be `rejects`, or end in `_panes` or `_state`. After you change a rollup's
          definition, run `restate rollup rebuild NAME`.""");
  private static final ValueKey<Window> WINDOW =
      KEYS.value(
          "rollups.NAME.window",
          ValueType.of(
              "such as `fixed 1h`, `sliding 1h every 15m` or `session 30m`", Window::parse),
          """
          The window of event time, which is required. It lasts from `1s` to `366d`, and a row may
          be in 1,440 windows at most. Fixed and sliding windows are aligned to the epoch in UTC. A
          session ends this long after its last event, so two events that are exactly so far apart
          are in two sessions.""");
  private static final ValueKey<String> BY =
      KEYS.value(
          "rollups.NAME.by[]",
          ValueType.text("a column"),
          "The columns or partition keys to group by. Null is a value like any other.");
  private static final ValueKey<String> WHERE =
      KEYS.value(
          "rollups.NAME.where",
          ValueType.of("a HiveQL condition", Expressions::check),
          "Selects the rows to include.");
  private static final ValueKey<String> MEASURES =
      KEYS.value(
          "rollups.NAME.measures.NAME",
          ValueType.of("a HiveQL aggregate", Expressions::check),
          """
          One or more measures of scalar types, as in `events: count(*)`. No expression of a rollup
          may have a subquery, `OVER`, `rand()` or the current time.""");
  private static final ValueKey<Optional<Duration>> LATENESS =
      KEYS.value(
          "rollups.NAME.allowed-lateness",
          DURATION.or("unlimited"),
          "unlimited",
          """
          A row is left out of a window that ended at least this long before the watermark of the
          periods before the row's own. The row stays in the table.""");
  private static final ValueKey<Trigger> EARLY =
      KEYS.value(
          "rollups.NAME.early",
          ValueType.of("a trigger", Trigger::parse).offering("each", "none"),
          "each",
          """
          When a window fires a pane before the watermark reaches its end. `each` fires in every run
          that changes the window.
          - `every 3h`: in a run that moves the end of the newest period to or past a multiple of
            that time.
          - `after 100 rows`: once the window has that many more rows than at its last pane.
          - `when CONDITION`: on a change while the condition is true of the result. A condition
            that is not valid for the result's columns is tested on each new row.""");
  private static final ValueKey<String> LATE =
      KEYS.value(
          "rollups.NAME.late",
          oneOf("each", "none"),
          "each",
          "Whether late rows fire a pane after the watermark has passed the window. A correction always fires one.");
  private static final ValueKey<Mode> MODE =
      KEYS.value(
          "rollups.NAME.mode",
          oneOf(Mode.class),
          "accumulating",
          """
          What a pane contains.
          - `accumulating`: the new result.
          - `discarding`: the difference from the last result. Each measure must be one `count` or
            `sum` without `DISTINCT`.
          - `retracting`: a retraction of the last pane, and the new result.""");
  static final SettingsSection<All> SECTION =
      new SettingsSection<>(KEYS, All.class, RollupSettings::readAll);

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

  private static Optional<All> readAll(YamlSection root, TableSettings table) {
    YamlSection all = ROLLUP.parent(root);
    if (!all.keys().isEmpty() && table.isIceberg()) {
      throw table.locate(SqlEngine.missingFor("The key rollups"), "rollups");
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
    YamlSection section = all.section(name);
    Window window =
        WINDOW
            .find(section)
            .or(
                () ->
                    Optional.of("fixed 1h").filter(any -> section.isRepaired()).map(Window::parse))
            .orElseThrow(
                () ->
                    all.error(
                        name, "rollup " + name + " needs a window, such as: window: fixed 1h"));
    Mode mode = MODE.get(section);
    Set<String> names = new HashSet<>();
    List<String> by = BY.list(section, column -> claim(column, names));
    YamlSection given = MEASURES.parent(section);
    Map<String, String> measures = new LinkedHashMap<>();
    for (String key : given.keys()) {
      Map.Entry<String, String> measure =
          MEASURES
              .named(key)
              .find(given, text -> Map.entry(claim(key, names), measure(text, mode)))
              .orElseThrow(
                  () ->
                      given.error(
                          key, "measure " + key + " needs an aggregate, such as count(*)."));
      measures.put(measure.getKey(), measure.getValue());
    }
    if (measures.isEmpty() && !given.isRepaired()) {
      throw all.error(
          name, "rollup " + name + " needs measures, such as: measures: {events: count(*)}");
    }
    return new RollupSettings(
        name,
        window,
        by,
        WHERE.find(section),
        Collections.unmodifiableMap(measures),
        LATENESS.get(section),
        EARLY.get(section),
        LATE.get(section).equals("each"),
        mode);
  }

  private static String claim(String text, Set<String> names) {
    String name = new Column(text, ColumnType.STRING).name();
    if (TAKEN.matcher(name).matches() || !names.add(name)) {
      throw new IllegalArgumentException("the rollup's tables have a column " + name + " already");
    }
    return name;
  }

  private static String measure(String expression, Mode mode) {
    if (mode == Mode.DISCARDING && !Expressions.addsUp(expression)) {
      throw new IllegalArgumentException(
          "mode: discarding takes only a plain count or sum, since its panes must add up");
    }
    return expression;
  }
}
