package restate.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.LedgerPosition;
import restate.model.AddedColumns;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.PartitionKeys;
import restate.model.PeriodId;
import restate.model.StorageLimits;

/** A table as its catalog describes it. */
public interface StoredTable {
  /** The table property that names the ledger to which the table belongs. */
  String OWNER = "restate.ledger";

  /** The table property that names the last ledger entry to have changed the table. */
  String POSITION = "restate.position";

  /** The table property that holds the retention cut-off, so that a new ledger can read it. */
  String CUTOFF = "restate.floor";

  /** The table property that holds the first period that is not another job's. */
  String SINCE = "restate.since";

  /** Returns the names and types of the columns in table order, as the catalog spells them. */
  Map<String, String> columns();

  /** Returns the names and types of the partition keys, in the same form. */
  Map<String, String> keys();

  Map<String, String> properties();

  /** Returns the table's folder, or an empty string if it has none. */
  String location();

  LayoutName layout();

  StorageLimits limits();

  /** Returns the columns that loads have added, as the table lists them. */
  default AddedColumns addedColumns() {
    return ColumnAdditions.listedIn(this);
  }

  /** Returns the reason, if any, why a period cannot be replaced in this table. */
  Optional<String> whyNotWritable();

  /** Returns true if {@link #columns} has a timestamp for what is a time with a zone. */
  default boolean hasZone(String column) {
    return false;
  }

  /** Returns the columns from which the table works out its partitions, if it has no keys. */
  default Set<String> partitionSources() {
    return Set.of();
  }

  /** Returns the column from whose time the table works out its partitions, if it says so. */
  default Optional<String> partitionTime() {
    return Optional.empty();
  }

  /** Returns the table's grain, or empty if the table does not say what its keys mean. */
  default Optional<Grain> grain() {
    return Partitioning.of(this).map(Partitioning::grain);
  }

  /** Returns true if {@code process_time} is a key or a column. */
  default boolean hasProcessTime() {
    return keys().containsKey(PartitionKeys.PROCESS_TIME) || periodColumn() >= 0;
  }

  /** Returns where {@code process_time} is among the columns, or -1 if it is not one. */
  default int periodColumn() {
    return List.copyOf(columns().keySet()).indexOf(PartitionKeys.PROCESS_TIME);
  }

  /**
   * Returns the columns other than the keys and the process time. If a column has a type that
   * restate cannot fill, it throws the exception that {@code failure} makes.
   */
  default List<Column> typedColumns(Function<String, Failure> failure) {
    List<Column> typed = new ArrayList<>();
    columns()
        .forEach(
            (name, type) -> {
              try {
                if (!name.equals(PartitionKeys.PROCESS_TIME)) {
                  typed.add(new Column(name, ColumnType.parse(type)));
                }
              } catch (IllegalArgumentException e) {
                String column = Wording.quoted(name + " " + type);
                throw failure.apply("restate cannot fill " + column + ": " + e.getMessage() + ".");
              }
            });
    return typed;
  }

  default Optional<String> property(String key) {
    return Optional.ofNullable(properties().get(key));
  }

  default Optional<String> owner() {
    return property(OWNER).filter(value -> !value.isEmpty());
  }

  /** Returns the position of the table's last change, which release 0.1.0 did not store. */
  default Optional<LedgerPosition> position() {
    return property(POSITION).map(LedgerPosition::parse);
  }

  /** Returns the period from which restate has taken the table on, if another job had filled it. */
  default Optional<PeriodId> since() {
    try {
      return property(SINCE).map(PeriodId::new);
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Returns the table's retention cut-off, if that is an event hour of its grain. */
  default Optional<EventHour> cutoff() {
    try {
      return grain().flatMap(grain -> property(CUTOFF).map(grain::hour));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
