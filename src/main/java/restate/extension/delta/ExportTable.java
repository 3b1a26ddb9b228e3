package restate.extension.delta;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import restate.hive.HiveSession;
import restate.hive.Quoting;
import restate.hive.Template;
import restate.model.Column;
import restate.model.Partition;
import restate.model.TableName;
import restate.table.ScratchTable;
import restate.table.TableSql;

/**
 * A table through which Hive writes partitions as Parquet, each into a folder. Its files outlast
 * it.
 */
record ExportTable(TableName name, List<Column> columns, String location) {
  /** Asks this connection to write timestamps as microseconds, and answers whether it will. */
  static boolean writesMicroseconds(HiveSession session) {
    Template.named("delta/export-session").statements().forEach(session::trySet);
    return session.isOn("hive.parquet.write.int64.timestamp");
  }

  /** The name of the folder that gets a partition's files. */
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

  String fill(TableSql from, Collection<Partition> partitions) {
    return ScratchTable.choosing(from, "delta/fill-export", partitions)
        .with("export", Quoting.name(name))
        .with(
            "values",
            columns.stream().map(column -> Quoting.name(column.name())).collect(joining(", ")))
        .render();
  }
}
