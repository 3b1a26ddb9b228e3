package restate.config;

import static restate.config.ValueType.BOOLEAN;
import static restate.config.ValueType.DURATION;
import static restate.config.ValueType.TEXT;
import static restate.config.ValueType.oneOf;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.model.Column;
import restate.model.DropRule;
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
  private static final ValueType<CountOrShare> SHARE =
      ValueType.of("a share such as `50%`", ShapingSettings::share);

  static final KeyGroup KEYS = new KeyGroup("Dropping records and judging periods");
  private static final Key DROP =
      KEYS.section(
          "source.drop[]",
          """
          A record that meets any of these rules is counted as dropped. A rule has `field` and one
          of `equals`, `in`, `matches` and `missing`, or else `sql` alone.""");
  private static final ValueKey<String> FIELD =
      KEYS.value(
          "source.drop[].field",
          TEXT,
          """
          A field, a path or a column that is not computed. The field needs no column, and the rule
          sees its clear value even if it is masked.""");
  private static final ValueKey<String> EQUALS =
      KEYS.value(
          "source.drop[].equals",
          TEXT,
          """
          Met if the field has this value. Text is compared exactly, `true` and `false` in any case,
          and typed numbers as numbers.""");
  private static final ValueKey<String> IN =
      KEYS.value("source.drop[].in[]", TEXT, "Met if the field has one of these values.");
  private static final ValueKey<Pattern> MATCHES =
      KEYS.value(
          "source.drop[].matches",
          ValueType.of("a regular expression", Pattern::compile),
          """
          Met if the whole field matches. A pattern that starts with `^` or ends with `$` need only
          be found.""");
  private static final ValueKey<Boolean> MISSING =
      KEYS.value(
          "source.drop[].missing",
          BOOLEAN,
          "`true` is met if the field is absent, null or empty, and `false` if it has a value.");
  private static final ValueKey<String> SQL =
      KEYS.value(
          "source.drop[].sql",
          FormulaKeys.CONDITION,
          """
          Met if the condition is true, and not if it is null. It is tested as soon as the columns
          that it reads are computed, and sees a masked column only masked.""");
  private static final Key RANGE =
      KEYS.section(
          "source.event-time-range",
          "Makes a reject of a row whose event time is far from its period, as a wrong clock gives.");
  private static final ValueKey<Duration> PAST =
      KEYS.value(
          "source.event-time-range.past",
          DURATION,
          "The most that an event time may lie before the start of its period.");
  private static final ValueKey<Duration> FUTURE =
      KEYS.value(
          "source.event-time-range.future",
          DURATION,
          "An event time must lie less than this after the end of its period.");
  private static final ValueKey<String> REDELIVERY =
      KEYS.value(
          "source.redelivery",
          oneOf("warn", "refuse"),
          "refuse",
          """
          What to do with a new file whose rows have already been loaded. `warn` loads every file,
          and is for a feed whose rows truly repeat.""");

  static {
    KEYS.section(
        "expect",
        """
        A period that fails one of these expectations is refused, until `--force` lets it through.
        Rollbacks, restatements, recoveries and `reprocess --empty` are not judged.""");
  }

  private static final ValueKey<CountOrShare> MAX_SHRINK =
      KEYS.value(
          "expect.max-shrink",
          SHARE,
          "The most of its rows that a period may lose. Without this key, losing over half is a warning.");
  private static final ValueKey<CountOrShare> MIN_ROWS =
      KEYS.value(
          "expect.min-rows",
          CountOrShare.TYPE,
          """
          The fewest rows that a period may have, which does not apply to a straggler. Without this
          key, under a quarter of the usual is a warning. A share is of the usual, which is the
          first of these that exists:
          - The lower median of the same time on the same weekday, in the last five weeks.
          - The lower median of the same time in the last six days, among weekdays or among weekend
            days.
          - The smallest of the last 24 hours, if none of them had over twice as many rows.""");
  private static final ValueKey<CountOrShare> NOT_NULL =
      KEYS.value(
          "expect.not-null.NAME",
          SHARE,
          "100%",
          """
          For each stored column that is named here, the share of a period's rows that must have a
          value. A name with no share has the default. An empty string is a value. Any other column
          refuses a period only if it was 95% filled and is now 95% null.""");

  public boolean keepsLast() {
    return unique.filter(UniqueKey::keepsLast).isPresent();
  }

  static ShapingSettings read(
      YamlSection root, SourceSettings source, ColumnsSection columns, Optional<MaskKey> maskKey) {
    Shaping rules =
        new Shaping(
            DROP.sections(root).stream().map(rule -> dropRule(root, rule, columns)).toList(),
            RANGE.section(root).keys().isEmpty()
                ? null
                : new EventTimeRange(
                    PAST.find(root).orElse(null),
                    FUTURE.find(root).orElse(null),
                    source.period(),
                    source.nameZone()),
            columns.masked(),
            columns.masked().isEmpty() ? null : maskKey.map(MaskKey::fingerprint).orElse(null));
    return new ShapingSettings(
        rules,
        maskKey,
        UniqueSection.read(root, source.period(), columns),
        expectations(root, columns),
        REDELIVERY.get(root).equals("refuse"));
  }

  private static DropRule dropRule(YamlSection root, YamlSection rule, ColumnsSection columns) {
    if (rule.keys().equals(Set.of(SQL.name()))) {
      return DropRule.where(
          FormulaKeys.condition(rule, SQL, "the sql of source.drop", columns.columns()));
    }
    long tests = Stream.of(EQUALS, IN, MATCHES, MISSING).filter(test -> test.isSet(rule)).count();
    List<String> values = IN.isSet(rule) ? IN.list(rule) : EQUALS.find(rule).stream().toList();
    if (!FIELD.isSet(rule)
        || SQL.isSet(rule)
        || tests != 1
        || (IN.isSet(rule) && values.isEmpty())) {
      String message =
          "a rule of source.drop needs a field, and one of equals, in, matches and missing. Or it has sql alone.";
      throw rule.keys().isEmpty()
          ? DROP.error(root, message)
          : rule.error(rule.keys().iterator().next(), message);
    }
    String field = FIELD.find(rule).orElseThrow();
    Optional<String> fault = columns.mapping().whyNotAField(field);
    if (fault.isPresent()) {
      throw FIELD.error(rule, fault.get());
    }
    return new DropRule(
        field,
        values.isEmpty() ? null : values,
        MATCHES.find(rule).map(Pattern::pattern).orElse(null),
        MISSING.find(rule).orElse(null),
        null);
  }

  private static Expectations expectations(YamlSection root, ColumnsSection listed) {
    List<Column> columns = listed.stored();
    YamlSection notNull = NOT_NULL.parent(root);
    Map<String, CountOrShare> filled = new LinkedHashMap<>();
    for (String name : notNull.keys()) {
      CountOrShare share = NOT_NULL.named(name).get(notNull);
      if (!columns.isEmpty()
          && columns.stream().noneMatch(column -> column.name().equalsIgnoreCase(name))) {
        throw notNull.error(
            name, "expect.not-null names " + name + ", which is not a column of the table.");
      }
      filled.put(name.toLowerCase(Locale.ROOT), share);
    }
    return new Expectations(MAX_SHRINK.find(root), MIN_ROWS.find(root), filled);
  }

  private static CountOrShare share(String text) {
    if (!text.endsWith("%")) {
      throw new IllegalArgumentException("use a share such as 50%");
    }
    return CountOrShare.parse(text);
  }
}
