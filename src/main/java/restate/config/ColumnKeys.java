package restate.config;

import static restate.config.ValueType.BOOLEAN;

import restate.model.ColumnType;

/** The keys that give the columns, and say where their values come from. */
final class ColumnKeys {
  private static final ValueType<ColumnType> HIVE_TYPE =
      ValueType.of("a Hive type", ColumnType::parse);
  private static final ValueType<String> FIELD =
      ValueType.of("a field or a path such as `meta.dt`", ColumnKeys::path);

  static final KeyGroup KEYS = new KeyGroup("Columns");
  static final ValueKey<ColumnType> COLUMN =
      KEYS.value(
          "columns.NAME",
          HIVE_TYPE,
          """
          Each column has a type, or a section with the keys below. Where fields have no names, they
          fill the columns in order. A new table needs its columns listed, and an existing one
          supplies its own. A column reads the field of its name, whatever the case and punctuation.
          Later you may append a column or a struct's field, or widen a number, and the next load
          alters the table.""");
  static final ValueKey<ColumnType> TYPE =
      KEYS.value(
          "columns.NAME.type",
          HIVE_TYPE,
          """
          The column's type, which is required: a scalar type, or an `array`, `map` or `struct`.
          Iceberg has no `tinyint`, `smallint`, `char` or `varchar`. Hive 4.0.1 can store `timestamp
          with local time zone` only in a text table, and cannot write a column with a space in its
          name to Parquet.""");
  static final ValueKey<String> FROM =
      KEYS.value(
          "columns.NAME.from[]",
          FIELD,
          """
          The field that fills the column. Of several, the first that is neither null nor empty
          counts. These three names stand alone:
          - `$file`: the file's path below landing. A time column gets the time that
            `source.time-format` finds in that path, or else the start of the period.
          - `$line`: the record's line, or its number in a binary file or a JSON array.
          - `$rest`: the fields that no column reads, as JSON in a `string` or as a
            `map<string,string>`.""");
  static final ValueKey<String> JOIN =
      KEYS.value(
          "columns.NAME.join[]",
          FIELD,
          """
          Two or more fields that fill the column, joined with spaces, as in `[date, time]`. If a
          record lacks some, a text column gets the rest, and any other makes the record a
          reject.""");
  static final ValueKey<String> SQL =
      KEYS.value(
          "columns.NAME.sql",
          FormulaKeys.EXPRESSION,
          """
          Computes the column from the columns above it and `process_time`, in place of reading a
          field. Times in it are in UTC, and it cannot depend on the clock or on chance. A record is
          a reject if the expression fails, or its result does not fit the column exactly.""");
  static final ValueKey<Boolean> STORED =
      KEYS.value(
          "columns.NAME.stored",
          BOOLEAN,
          "true",
          """
          With `false`, the column is read and checked, and expressions can use it, but the table
          does not have it. The event time, partition keys, `unique.key` and any column that the
          table already has must be stored.""");
  static final ValueKey<String> MASK =
      KEYS.value(
          "columns.NAME.mask",
          ValueType.oneOf("hmac"),
          """
          Stores the HMAC-SHA-256 of the value, as 64 hexadecimal digits, under the key in
          `$RESTATE_MASK_KEY`. That key cannot change. The ledger records the mask, so taking it off
          needs `load --force --reason TEXT`.""");
  static final ValueKey<String> IGNORE_FIELDS =
      KEYS.value(
          "source.ignore-fields[]",
          FIELD,
          """
          Fields that are known and unwanted. They stay only in the archive, and are removed from
          `$rest`, nested values and rejects. A name matches in any spelling, and a path also leads
          through arrays. Taking one off the list needs `load --force --reason TEXT`.""");

  private ColumnKeys() {}

  private static String path(String text) {
    if (text.isBlank()) {
      throw new IllegalArgumentException("name a field, or a path such as meta.dt");
    }
    return text;
  }
}
