package restate.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The values of the {@code layout} key, which says where a row's process time is kept. */
public enum LayoutName {
  /** The process time is the last partition key. */
  PARTITIONED,
  /** The process time is a column of a transactional table. */
  ACID,
  /** The process time is a column of files that restate writes, replaces and merges. */
  FILES,
  /** The process time is a column of an Iceberg table, and no HiveServer2 takes part. */
  ICEBERG;

  /** The layout of a table for which none has been chosen. */
  public static final LayoutName DEFAULT = PARTITIONED;

  /** Returns whether a period's rows are in partitions of their own. */
  public boolean isPartitionedByPeriod() {
    return this == PARTITIONED;
  }

  /** Returns true if restate writes every data file, whatever the route. */
  public boolean hasOwnFiles() {
    return this == FILES || this == ICEBERG;
  }

  /**
   * Returns true if the table works out its partitions from ordinary columns, and has no keys. Its
   * {@link RowShape} then has the usual keys, which stand for the event hour alone.
   */
  public boolean hidesPartitions() {
    return this == ICEBERG;
  }

  /** Returns the names of all partition keys. */
  public List<String> partitionKeys(PartitionSpec keys) {
    List<String> names = new ArrayList<>(keys.names());
    if (isPartitionedByPeriod()) {
      names.add(PartitionKeys.PROCESS_TIME);
    }
    return names;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
