package restate.table.hive.sql;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import restate.datafile.orc.StagedTypes;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.model.EventHour;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.storage.Checksum;
import restate.table.SqlDatabase;
import restate.table.hive.client.HiveSession;

/** A working table that holds rows which Hive has copied, in the columns of a staging table. */
public record ScratchTable(TableName name, List<Column> columns) {
  /** Returns the start of the names of the lasting tables that this ledger's compactions make. */
  public static String lastingPrefix(Ledger ledger) {
    return "restate_compact_" + Checksum.of(ledger.id().orElseThrow()).substring(0, 12) + "_";
  }

  /** Returns the CREATE TABLE. A lasting table outlives its connection, for use in recovery. */
  public String create(boolean lasting, boolean external) {
    return template("scratch/create-copy")
        .with("kind", lasting ? (external ? "EXTERNAL " : "") : "TEMPORARY ")
        .with("columns", StagingTable.columnList(columns))
        .with("properties", TableSql.ownedFiles(lasting && external))
        .render();
  }

  /** Returns the statement that copies these partitions. A column that the source lacks is null. */
  public String fill(TableSql from, Collection<PeriodHour> partitions) {
    return choosing(from, "scratch/fill-copy", partitions)
        .with("copy", Quoting.name(name))
        .with("values", columns.stream().map(one -> value(from, one)).collect(joining(", ")))
        .render();
  }

  /** Returns a template that is filled in to read these partitions. */
  public static Template choosing(
      TableSql from, String template, Collection<PeriodHour> partitions) {
    return from.template(template)
        .with("periods", "(" + from.within(partitions).chosen(periods(partitions)) + ")")
        .with("partitions", keys(partitions));
  }

  /** Returns the statement that adds a staging table's rows: the markers that a MERGE needs. */
  public String take(StagingTable staging) {
    return template("scratch/copy-staged").with("staging", Quoting.name(staging.name())).render();
  }

  /** Returns the INSERT that overwrites these partitions of a partitioned table, one file each. */
  public String insertInto(TableSql table, Collection<PeriodHour> partitions) {
    String source =
        template("scratch/copied-rows")
            .with("periods", Quoting.list(periods(partitions)))
            .with("partitions", keys(partitions))
            .render();
    return table.insert(source, StagingTable.values(columns), "true");
  }

  public SortedMap<PeriodHour, Long> count(HiveSession session) {
    SortedMap<PeriodHour, Long> counts = new TreeMap<>();
    for (List<String> row : session.rows(template("scratch/count-copy").render())) {
      counts.put(
          PeriodHour.of(new EventHour(row.get(0)), new PeriodId(row.get(1))),
          Long.parseLong(row.get(2)));
    }
    return counts;
  }

  public String drop() {
    return SqlDatabase.dropStatement(name);
  }

  /** Returns the expression that selects the column as it is staged, or null. */
  private static String value(TableSql from, Column column) {
    String type = StagedTypes.spell(column.type());
    int at = from.shape().indexOf(column.name());
    if (at >= 0 && Quoting.type(from.shape().columns().get(at).type()).equals(type)) {
      return Quoting.name(column.name());
    }
    return "CAST(" + (at < 0 ? "NULL" : Quoting.name(column.name())) + " AS " + type + ")";
  }

  private static List<String> periods(Collection<PeriodHour> partitions) {
    return partitions.stream().map(PeriodHour::period).distinct().toList();
  }

  private static String keys(Collection<PeriodHour> partitions) {
    return Quoting.list(
        partitions.stream().map(partition -> String.join("", partition.values())).toList());
  }

  private Template template(String template) {
    return Template.named(template).with("copy", Quoting.name(name));
  }
}
