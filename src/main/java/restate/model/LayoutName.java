package restate.model;

import java.util.List;
import java.util.Locale;

/** The values of the {@code layout} key, which says where a row's process time is kept. */
public enum LayoutName {
  /** The process time is the last partition key. */
  PARTITIONED,
  /** The process time is a column of a transactional table. */
  ACID;

  /** The layout of a table for which none has been chosen. */
  public static final LayoutName DEFAULT = PARTITIONED;

  /** Returns whether a period's rows are in partitions of their own. */
  public boolean isPartitionedByPeriod() {
    return this == PARTITIONED;
  }

  public List<String> partitionKeys(Grain grain) {
    return isPartitionedByPeriod() ? PartitionKeys.of(grain) : PartitionKeys.ofEventTime(grain);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
