package restate.datafile.orc;

import restate.model.ColumnType;
import restate.sql.Quoting;

/** The types in which columns are staged. */
public final class StagedTypes {
  private StagedTypes() {}

  /** Returns the type as Hive and ORC spell it. */
  public static String spell(ColumnType type) {
    return Quoting.type(isStagedAsText(type) ? ColumnType.STRING : type);
  }

  /** Returns true for a zoned timestamp, which Hive 3's ORC does not have. */
  public static boolean isStagedAsText(ColumnType type) {
    return type.kind() == ColumnType.Kind.TIMESTAMP_WITH_LOCAL_TIME_ZONE;
  }
}
