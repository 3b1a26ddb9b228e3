package restate.table.hive.sql;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import restate.datafile.orc.StagedTypes;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.model.EventHour;
import restate.model.Partition;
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

  /** Returns the CREATE TABLE. The table outlives its connection, for use in recovery. */
  public String create(boolean external) {
    return template("scratch/create-copy")
        .with("kind", external ? "EXTERNAL " : "")
        .with("columns", StagingTable.columnList(columns))
        .with("properties", TableSql.ownedFiles(external))
        .render();
  }

  /**
   * Returns the statement that copies these partitions of a table that has this one's columns. The
   * event key of each row is its event hour.
   */
  public String fill(TableSql from, List<Partition> partitions) {
    List<String> hourKeys = from.keys().hourKeys();
    return from.template("scratch/fill-copy")
        .with("copy", Quoting.name(name))
        .with("values", columns.stream().map(one -> staged(from, one)).collect(joining(", ")))
        .with(
            "event_hour",
            from.shape().keysTellHour() ? from.keys().time() : hourKeys.get(hourKeys.size() - 2))
        .with(
            "chosen",
            new PartitionSql(from)
                .limitedTo(partitions)
                .chosen(partitions.stream().map(Partition::period).distinct().toList()))
        .render();
  }

  /** Returns the INSERT that overwrites the partitions of these hours' rows, one file each. */
  public String overwrite(TableSql table, Collection<PeriodHour> hours) {
    List<String> partition =
        new ArrayList<>(
            List.of(
                "substr(event_key, 1, " + table.shape().keys().precision() + ")", "period_key"));
    IntStream.range(table.shape().dataColumns().size(), columns.size())
        .forEach(at -> partition.add("c" + at));
    String source =
        template("scratch/copied-rows")
            .with("periods", Quoting.list(periods(hours)))
            .with("hours", keys(hours))
            .with("partition", String.join(", ", partition))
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

  private static String staged(TableSql from, Column column) {
    String value = from.keys().value(column);
    String type = StagedTypes.spell(column.type());
    return Quoting.type(column.type()).equals(type) ? value : "CAST(" + value + " AS " + type + ")";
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
