package restate.table.hive.sql;

import static java.util.stream.Collectors.toMap;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.RejectRows;
import restate.table.hive.client.Catalog;
import restate.table.hive.client.HiveSession;
import restate.table.hive.client.TableDescription;

/** Builds the SQL for {@code <table>_rejects}, where each period with rejects is a partition. */
public record RejectsSql(TableName table) {

  public TableName name() {
    return RejectRows.tableOf(table).orElseThrow();
  }

  /** Returns true if Hive cannot have the table, so that {@link #name} must not be called. */
  public boolean isNameTooLong() {
    return RejectRows.tableOf(table).isEmpty();
  }

  /** Returns true if restate created this table, and so may overwrite its partitions. */
  public boolean isOurs(TableDescription description) {
    return description.properties().containsKey(RejectRows.MARK);
  }

  public String create(boolean external) {
    return template("rejects/create-rejects")
        .with("external", external ? "EXTERNAL " : "")
        .with("properties", TableSql.ownedFiles(external))
        .with("of", Quoting.literal(table.toString()))
        .render();
  }

  public String drop(Collection<String> periods) {
    List<String> specs =
        periods.stream().map(one -> "PARTITION (" + TableSql.anyOf(List.of(one)) + ")").toList();
    return template("table/drop-partitions")
        .with("partitions", String.join(",\n  ", specs))
        .render();
  }

  /** Returns the table's name, unless it is absent or is not restate's. */
  public Optional<TableName> existing(HiveSession session) {
    return isNameTooLong()
        ? Optional.empty()
        : new Catalog(session).describe(name()).filter(this::isOurs).map(any -> name());
  }

  /** Lists the periods, or none if the table is absent or is not restate's. */
  public List<String> periods(HiveSession session) {
    return existing(session).isEmpty()
        ? List.of()
        : new Catalog(session).partitions(name(), "").stream().map(Partition::period).toList();
  }

  public List<String> periodsBefore(PeriodId floor, HiveSession session) {
    return periods(session).stream()
        .filter(period -> period.compareTo(floor.digits()) < 0)
        .toList();
  }

  public String insert(StagingTable staging, int firstFile, int lastFile) {
    return template("rejects/insert-rejects")
        .with("staging", Quoting.name(staging.name()))
        .with("first_file", "" + firstFile)
        .with("last_file", "" + lastFile)
        .render();
  }

  /** Counts the rows of each of these periods that has any. */
  public Map<String, Long> count(HiveSession session, Collection<String> periods) {
    String query =
        template("table/count")
            .with("keys", PartitionKeys.PROCESS_TIME)
            .with("periods", TableSql.anyOf(periods))
            .render();
    return session.rows(query).stream()
        .collect(toMap(row -> row.get(0), row -> Long.parseLong(row.get(1))));
  }

  private Template template(String template) {
    return Template.named(template).with("table", Quoting.name(name()));
  }
}
