package restate.app;

import java.util.List;
import restate.table.TableKind;
import restate.table.hive.HiveTableKind;
import restate.table.iceberg.IcebergTableKind;

/** The one list of the kinds of table. The first that serves a configuration is used. */
public final class InstalledTables {
  private InstalledTables() {}

  public static List<TableKind> all() {
    return List.of(new IcebergTableKind(), new HiveTableKind());
  }
}
