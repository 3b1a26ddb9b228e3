package restate.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.model.Column;
import restate.model.DropRule;
import restate.model.Durations;
import restate.model.EventTimeRange;
import restate.model.MaskKey;
import restate.model.Shaping;
import restate.model.UniqueKey;

/**
 * The settings that shape a period's rows and judge the result.
 *
 * @param refusesRedelivery false if {@code source.redelivery} is {@code warn}
 */
public record ShapingSettings(
    Shaping rules,
    Optional<MaskKey> maskKey,
    Optional<UniqueKey> unique,
    Expectations expect,
    boolean refusesRedelivery) {
  public boolean keepsLast() {
    return unique.filter(UniqueKey::keepsLast).isPresent();
  }

  static ShapingSettings read(
      YamlSection root, SourceSettings source, ColumnsSection columns, Optional<MaskKey> maskKey) {
    YamlSection section = root.section("source");
    YamlSection range = section.section("event-time-range").allowing("past", "future");
    Shaping rules =
        new Shaping(
            section.sections("drop").stream()
                .map(rule -> dropRule(section, rule, columns))
                .toList(),
            range.keys().isEmpty()
                ? null
                : new EventTimeRange(
                    range.value("past", Durations::parse).orElse(null),
                    range.value("future", Durations::parse).orElse(null),
                    source.period(),
                    source.nameZone()),
            columns.masked(),
            columns.masked().isEmpty() ? null : maskKey.map(MaskKey::fingerprint).orElse(null));
    return new ShapingSettings(
        rules,
        maskKey,
        UniqueSection.read(root, source.period(), columns),
        expectations(root, columns),
        section.oneOf("redelivery", "warn", "refuse").map("refuse"::equals).orElse(true));
  }

  private static DropRule dropRule(YamlSection source, YamlSection rule, ColumnsSection columns) {
    rule.allowing("field", "equals", "in", "matches", "missing", "sql");
    if (rule.keys().equals(Set.of("sql"))) {
      return DropRule.where(
          FormulaKeys.condition(rule, "sql", "the sql of source.drop", columns.columns()));
    }
    List<String> tests = Stream.of("equals", "in", "matches", "missing").filter(rule::has).toList();
    List<String> values =
        rule.has("in")
            ? rule.list("in", Function.identity())
            : rule.text("equals").stream().toList();
    if (!rule.has("field")
        || rule.has("sql")
        || tests.size() != 1
        || (rule.has("in") && values.isEmpty())) {
      String message =
          "a rule of source.drop needs a field, and one of equals, in, matches and missing. Or it has sql alone.";
      throw rule.keys().isEmpty()
          ? source.error("drop", message)
          : rule.error(rule.keys().iterator().next(), message);
    }
    String field = rule.text("field").orElseThrow();
    Optional<String> fault = columns.mapping().whyNotAField(field);
    if (fault.isPresent()) {
      throw rule.error("field", fault.get());
    }
    return new DropRule(
        field,
        values.isEmpty() ? null : values,
        rule.value("matches", regex -> Pattern.compile(regex).pattern()).orElse(null),
        rule.oneOf("missing", "true", "false").map(Boolean::valueOf).orElse(null),
        null);
  }

  private static Expectations expectations(YamlSection root, ColumnsSection listed) {
    List<Column> columns = listed.stored();
    YamlSection section = root.section("expect").allowing("max-shrink", "min-rows", "not-null");
    YamlSection notNull = section.section("not-null");
    Map<String, CountOrShare> filled = new LinkedHashMap<>();
    for (String name : notNull.keys()) {
      CountOrShare share = notNull.value(name, ShapingSettings::share).orElse(share("100%"));
      if (!columns.isEmpty()
          && columns.stream().noneMatch(column -> column.name().equalsIgnoreCase(name))) {
        throw notNull.error(
            name, "expect.not-null names " + name + ", which is not a column of the table.");
      }
      filled.put(name.toLowerCase(Locale.ROOT), share);
    }
    return new Expectations(
        section.value("max-shrink", ShapingSettings::share),
        section.value("min-rows", CountOrShare::parse),
        filled);
  }

  private static CountOrShare share(String text) {
    if (!text.endsWith("%")) {
      throw new IllegalArgumentException("use a share such as 50%");
    }
    return CountOrShare.parse(text);
  }
}
