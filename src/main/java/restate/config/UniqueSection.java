package restate.config;

import static restate.config.ValueType.DURATION;
import static restate.config.ValueType.oneOf;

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

  private static final ValueType<String> COLUMN = ValueType.text("a column");

  static final KeyGroup KEYS = new KeyGroup("Duplicates and change records");
  private static final Key UNIQUE =
      KEYS.section(
          "unique",
          """
          Keeps one record of each key, and counts the others as duplicates. After you change these
          keys, `restate reprocess --stale` applies them to the loaded periods.""");
  private static final ValueKey<String> KEY =
      KEYS.value(
          "unique.key[]",
          COLUMN,
          """
          The stored columns of scalar types that make up the key, which is required. Values are
          compared after conversion and masking. A record with a null or empty part of its key is
          never a duplicate.""");
  private static final ValueKey<Duration> WITHIN =
      KEYS.value(
          "unique.within",
          DURATION,
          "6h",
          """
          How far apart two periods may start for their records to be compared. The window always
          reaches the next period, and may span 750 periods. `0s` looks only inside each
          period.""");
  private static final ValueKey<String> KEEP =
      KEYS.value(
          "unique.keep",
          oneOf("first", "last"),
          "first",
          """
          Which record of a key stays, in the order of period, file name and line. With `last`, a
          new record removes its key's row from earlier periods in the window. After a longer pause
          than `unique.within`, the key has two rows.""");
  private static final ValueKey<String> BY =
      KEYS.value(
          "unique.by[]",
          COLUMN,
          """
          With `keep: last`, the record with the greatest value in these columns wins, and only then
          the later one. Null loses to any value, and text is compared byte by byte. The columns may
          be computed or unstored, but not masked.""");
  private static final ValueKey<String> DELETE_WHEN =
      KEYS.value(
          "unique.delete-when",
          FormulaKeys.CONDITION,
          """
          With `keep: last`, marks the records that take their key out of the table, as in `"op =
          'D'"`. Such a record gives no row, and still outranks older ones. If the condition fails
          on a record, the period is refused.""");

  private UniqueSection() {}

  static Optional<UniqueKey> read(YamlSection root, PeriodLength period, ColumnsSection columns) {
    if (!UNIQUE.isSet(root)) {
      return Optional.empty();
    }
    List<String> key =
        KEY.list(root, name -> keyColumn(columns.columns(), columns.requireStored(name)));
    if (key.isEmpty()) {
      throw UNIQUE.error(root, "unique needs a key, as in {key: [message_id], within: 6h}.");
    }
    UniqueKey rule = UniqueKey.of(key, within(root, period), period);
    if (KEEP.get(root).equals("last")) {
      checkRetention(root, rule);
      List<String> by = BY.list(root, name -> byColumn(columns, name));
      Formula deleteWhen =
          DELETE_WHEN.isWritten(root)
              ? FormulaKeys.condition(root, DELETE_WHEN, "unique.delete-when", columns.columns())
              : null;
      return Optional.of(rule.keepingLast(by, deleteWhen));
    }
    for (Key ofLast : List.of(BY, DELETE_WHEN)) {
      if (ofLast.isSet(root)) {
        throw ofLast.error(root, "unique." + ofLast.name() + " needs keep: last.");
      }
    }
    return Optional.of(rule);
  }

  private static Duration within(YamlSection root, PeriodLength period) {
    Duration longest = Duration.ofMinutes((long) MOST_PERIODS_IN_WINDOW * period.minutes());
    Duration within = WITHIN.get(root);
    if (within.compareTo(longest) > 0) {
      throw WITHIN.error(
          root,
          "unique.within may span at most "
              + MOST_PERIODS_IN_WINDOW
              + " periods, which is "
              + Durations.format(longest)
              + ".");
    }
    return within;
  }

  private static void checkRetention(YamlSection root, UniqueKey rule) {
    if (Retention.ARCHIVE
        .find(root)
        .filter(kept -> kept.compareTo(rule.within()) < 0)
        .isPresent()) {
      throw Retention.ARCHIVE.error(
          root,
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
