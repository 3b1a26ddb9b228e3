package restate.config;

import static restate.config.ValueType.TEXT;

import java.util.List;
import java.util.Optional;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.KeyPattern;
import restate.model.PartitionKey;
import restate.model.PartitionKeys;
import restate.model.PartitionSpec;

/** Reads {@code partition-by}, whose keys are each a column's name or a time key. */
final class PartitionBySection {
  static final KeyGroup KEYS = new KeyGroup("Partition keys");
  static final ValueKey<String> KEY =
      KEYS.value(
          "partition-by[]",
          ValueType.text("a column"),
          """
          The partition keys in order, without `process_time`. Each is a stored column of text,
          integers, booleans or dates, or a time key such as `{name: dt, time: yyyy-MM-dd}`. They
          cannot change once the table has been loaded. By default, an existing table keeps its
          keys, and a new Hive table gets the zero-padded strings `event_year`, `event_month`,
          `event_day` and `event_hour`. An Iceberg table takes only columns, which follow its event
          hour or day. A period that would make over 10,000 partitions is refused. A metastore on
          MySQL keeps partition names in Latin-1, so convert `PARTITIONS.PART_NAME` and
          `PARTITION_KEY_VALS.PART_KEY_VAL` to UTF-8 before you load keys in other scripts.""");
  private static final ValueKey<String> NAME =
      KEYS.value("partition-by[].name", TEXT, "The name of a time key, which no column may have.");
  private static final ValueKey<KeyPattern> TIME =
      KEYS.value(
          "partition-by[].time",
          ValueType.of("a pattern", KeyPattern::new),
          """
          How the key spells the event time in UTC: with `yyyy`, `MM`, `dd` and `HH` in that order,
          and any letters in single quotes. Together, the time keys must run from the year down with
          no gap, and may stop at the day or the month. A key of type `date` needs no pattern.""");
  private static final ValueKey<ColumnType> TYPE =
      KEYS.value(
          "partition-by[].type",
          ValueType.of("a Hive type", ColumnType::parse),
          "string",
          "The type of a time key: `string`, `date` or `int`. An existing table's key keeps its own.");

  private PartitionBySection() {}

  /** If no columns are listed, a column key is taken for a string until the table is described. */
  static Optional<PartitionSpec> read(YamlSection root, ColumnsSection listed, String eventTime) {
    List<Column> columns = listed.stored();
    if (!KEY.isSet(root)) {
      return Optional.empty();
    }
    List<PartitionKey> keys =
        KEY.list(
            root,
            name ->
                columnKey(
                    new Column(listed.requireStored(name), ColumnType.STRING), columns, eventTime),
            section -> timeKey(section, columns));
    try {
      return Optional.of(new PartitionSpec(keys));
    } catch (IllegalArgumentException e) {
      throw KEY.error(root, KEY.name() + " cannot be used: " + e.getMessage() + ".");
    }
  }

  private static PartitionKey columnKey(Column named, List<Column> columns, String eventTime) {
    Optional<Column> column = find(named.name(), columns);
    if (named.name().equals(eventTime)
        || (column.isEmpty()
            && !columns.isEmpty()
            && !named.name().equals(PartitionKeys.PROCESS_TIME))) {
      throw new IllegalArgumentException(
          "name one of the columns other than the event time. A time key is written as {name: dt, time: yyyy-MM-dd}");
    }
    return new PartitionKey(column.orElse(named), null);
  }

  private static PartitionKey timeKey(YamlSection key, List<Column> columns) {
    ColumnType type = TYPE.get(key);
    Optional<KeyPattern> time =
        TIME.find(key)
            .or(
                () ->
                    Optional.of(new KeyPattern("yyyy-MM-dd"))
                        .filter(day -> type.kind() == ColumnType.Kind.DATE));
    Optional<Column> column = NAME.find(key, name -> new Column(name, type));
    if (time.isEmpty() || column.isEmpty()) {
      throw new IllegalArgumentException(
          "a time key needs a name and a time, as in {name: dt, time: yyyy-MM-dd}. A column key is only the column's name");
    }
    if (find(column.get().name(), columns).isPresent()) {
      throw new IllegalArgumentException(
          column.get().name() + " is also among the columns. Give one of the two another name");
    }
    return new PartitionKey(column.get(), time.get());
  }

  private static Optional<Column> find(String name, List<Column> columns) {
    return columns.stream().filter(column -> column.name().equals(name)).findFirst();
  }
}
