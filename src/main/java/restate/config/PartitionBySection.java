package restate.config;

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
  static final String KEY = "partition-by";

  private PartitionBySection() {}

  /** If no columns are listed, a column key is taken for a string until the table is described. */
  static Optional<PartitionSpec> read(YamlSection root, ColumnsSection listed, String eventTime) {
    List<Column> columns = listed.stored();
    if (!root.has(KEY)) {
      return Optional.empty();
    }
    List<PartitionKey> keys =
        root.list(
            KEY,
            name ->
                columnKey(
                    new Column(listed.requireStored(name), ColumnType.STRING), columns, eventTime),
            section -> timeKey(section, columns));
    try {
      return Optional.of(new PartitionSpec(keys));
    } catch (IllegalArgumentException e) {
      throw root.error(KEY, KEY + " cannot be used: " + e.getMessage() + ".");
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
    key.allowing("name", "time", "type");
    ColumnType type = key.value("type", ColumnType::parse).orElse(ColumnType.STRING);
    Optional<KeyPattern> time =
        key.value("time", KeyPattern::new)
            .or(
                () ->
                    Optional.of(new KeyPattern("yyyy-MM-dd"))
                        .filter(day -> type.kind() == ColumnType.Kind.DATE));
    Optional<Column> column = key.value("name", name -> new Column(name, type));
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
