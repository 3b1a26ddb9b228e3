package restate.config;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import restate.error.Wording;
import restate.model.Column;
import restate.model.Durations;
import restate.model.Formula;
import restate.model.PeriodLength;
import restate.model.UniqueKey;

/** Reads the {@code unique} section. */
final class UniqueSection {
  /** Each period of the window has a file open while keys are compared. */
  private static final int MOST_PERIODS_IN_WINDOW = 750;

  private UniqueSection() {}

  static Optional<UniqueKey> read(YamlSection root, PeriodLength period, ColumnsSection columns) {
    if (!root.has("unique")) {
      return Optional.empty();
    }
    YamlSection section =
        root.section("unique").allowing("key", "within", "keep", "by", "delete-when");
    List<String> key =
        section.list("key", name -> keyColumn(columns.columns(), columns.requireStored(name)));
    if (key.isEmpty()) {
      throw root.error("unique", "unique needs a key, as in {key: [message_id], within: 6h}.");
    }
    UniqueKey rule = UniqueKey.of(key, within(section, period), period);
    if (section.oneOf("keep", "first", "last").filter("last"::equals).isPresent()) {
      checkRetention(root, rule);
      List<String> by = section.list("by", name -> byColumn(columns, name));
      Formula deleteWhen =
          section.keys().contains("delete-when")
              ? FormulaKeys.condition(
                  section, "delete-when", "unique.delete-when", columns.columns())
              : null;
      return Optional.of(rule.keepingLast(by, deleteWhen));
    }
    for (String name : List.of("by", "delete-when")) {
      if (section.has(name)) {
        throw section.error(name, "unique." + name + " needs keep: last.");
      }
    }
    return Optional.of(rule);
  }

  private static Duration within(YamlSection section, PeriodLength period) {
    Duration longest = Duration.ofMinutes((long) MOST_PERIODS_IN_WINDOW * period.minutes());
    Duration within = section.value("within", Durations::parse).orElse(UniqueKey.DEFAULT_WINDOW);
    if (within.compareTo(longest) > 0) {
      throw section.error(
          "within",
          "unique.within may span at most "
              + MOST_PERIODS_IN_WINDOW
              + " periods, which is "
              + Durations.format(longest)
              + ".");
    }
    return within;
  }

  private static void checkRetention(YamlSection root, UniqueKey rule) {
    if (Retention.read(root)
        .archive()
        .filter(kept -> kept.compareTo(rule.within()) < 0)
        .isPresent()) {
      throw root.section("retention")
          .error(
              "archive",
              "retention.archive must be at least unique.within, which is "
                  + Durations.format(rule.within())
                  + ", since keep: last restates earlier periods from their files.");
    }
  }

  private static String keyColumn(List<Column> columns, String name) {
    if (find(columns, name).filter(column -> !column.type().parts().isEmpty()).isPresent()) {
      throw new IllegalArgumentException("a key cannot be an array, a map or a struct");
    }
    return name.toLowerCase(Locale.ROOT);
  }

  private static String byColumn(ColumnsSection columns, String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    if (find(columns.columns(), name).filter(column -> !UniqueKey.canRankBy(column)).isPresent()) {
      throw new IllegalArgumentException("use a column of numbers, times or text");
    }
    if (columns.masked().contains(lower)) {
      throw new IllegalArgumentException("a masked column's values have no order");
    }
    if (columns.masked().stream()
        .anyMatch(one -> columns.mapping().behindMaskOf(one).contains(lower))) {
      throw new IllegalArgumentException(
          "its values would be stored, and a masked column hides them");
    }
    return lower;
  }

  /** Checks the name, unless the columns are left to Hive, and so cannot be checked yet. */
  private static Optional<Column> find(List<Column> columns, String name) {
    Optional<Column> column =
        columns.stream().filter(found -> found.name().equalsIgnoreCase(name)).findFirst();
    if (column.isEmpty() && !columns.isEmpty()) {
      throw new IllegalArgumentException(
          "the columns are " + Wording.some(Lists.transform(columns, Column::name)));
    }
    return column;
  }
}
