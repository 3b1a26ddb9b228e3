package restate.model;

import java.util.List;
import java.util.Locale;

/** Where a row's process time is kept. */
public enum LayoutName {
  /** In the last partition key. */
  PARTITIONED,
  /** In a column of a transactional table. */
  ACID;

  /** The table's partition keys. */
  public List<String> keys(Grain grain) {
    List<String> all = PartitionKeys.of(grain);
    return this == ACID ? all.subList(0, all.size() - 1) : all;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
