package restate.extension.delta;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import restate.model.Column;
import restate.model.Partition;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.hive.client.HiveSession;
import restate.table.hive.sql.ScratchTable;
import restate.table.hive.sql.TableSql;

/**
 * A table through which Hive exports partitions as Parquet, each into its own folder. The files
 * remain after the table is dropped.
 */
record ExportTable(TableName name, List<Column> columns, String location) {
  /** Asks the session to write timestamps as microseconds, and returns whether it will. */
  static boolean writesMicroseconds(HiveSession session) {
    Template.named("delta/export-session").statements().forEach(session::trySet);
    return session.isOn("hive.parquet.write.int64.timestamp");
  }

  /** Returns the name of the folder into which a partition's files are written. */
  static String folder(Partition partition) {
    return "restate_part=" + String.join("", partition.values());
  }

  String create() {
    return Template.named("delta/create-export")
        .with("export", Quoting.name(name))
        .with("columns", columns.stream().map(Quoting::column).collect(joining(", ")))
        .with("location", Quoting.literal(location))
        .render();
  }

  String fillProbe() {
    return Template.named("delta/fill-probe").with("export", Quoting.name(name)).render();
  }

  String fill(TableSql from, Collection<Partition> partitions) {
    return ScratchTable.choosing(from, "delta/fill-export", partitions)
        .with("export", Quoting.name(name))
        .with(
            "values",
            columns.stream().map(column -> Quoting.name(column.name())).collect(joining(", ")))
        .render();
  }
}
