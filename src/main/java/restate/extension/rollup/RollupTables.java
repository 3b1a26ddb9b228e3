package restate.extension.rollup;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import restate.model.Column;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.hive.client.Catalog;
import restate.table.hive.client.HiveSession;
import restate.table.hive.client.TableDescription;
import restate.table.hive.sql.TableSql;

/** The three tables of a rollup: its result, its panes, and the state that both come from. */
record RollupTables(TableName table, RollupSettings settings) {
  /** The partition of the state table that holds a prepared firing until it is published. */
  static final String NEXT = "next";

  static final String STATE = "_state";
  private static final String PANES = "_panes";

  /** What follows the rollup's name in the names of its tables. */
  static final List<String> SUFFIXES = List.of("", PANES, STATE);

  private static final String OWNER = "restate.rollup";

  TableName result() {
    return named("");
  }

  TableName panes() {
    return named(PANES);
  }

  TableName state() {
    return named(STATE);
  }

  List<TableName> all() {
    return List.of(result(), panes(), state());
  }

  /** Returns whether restate created the table for a rollup of this name, and so may drop it. */
  boolean owns(TableDescription description) {
    return owns(table, settings.name(), description);
  }

  static boolean owns(TableName table, String rollup, TableDescription description) {
    return description.property(OWNER).orElse("").startsWith(table.table() + " " + rollup + " ");
  }

  static TableName named(TableName table, String rollup, String suffix) {
    return new TableName(table.database(), table.table() + "_" + rollup + suffix);
  }

  boolean wasBuiltFrom(TableDescription description, String fingerprint) {
    return owner(fingerprint).equals(description.properties().get(OWNER));
  }

  List<String> drop() {
    return all().stream().map(Catalog::dropStatement).toList();
  }

  /** Returns statements that create the missing tables. The columns are keys and then measures. */
  List<String> create(List<Column> columns, boolean external, String fingerprint) {
    RollupColumns own = new RollupColumns(settings, columns);
    return Stream.of("rollup/create-result", "rollup/create-panes", "rollup/create-state")
        .map(
            name ->
                template(name)
                    .with("external", external ? "EXTERNAL " : "")
                    .with("columns", columns.stream().map(Quoting::column).collect(joining(", ")))
                    .with(
                        "state_columns",
                        own.keys("k# @") + own.measures("m# @") + own.measures("e# @"))
                    .with(
                        "properties",
                        TableSql.ownedFiles(external)
                            + ", "
                            + Quoting.literal(OWNER)
                            + " = "
                            + Quoting.literal(owner(fingerprint)))
                    .render())
        .toList();
  }

  /**
   * Returns statements that change the columns to these types where they differ from those of the
   * panes table. That table is altered last.
   */
  List<String> retype(List<Column> columns, TableDescription present) {
    List<String> statements = new ArrayList<>();
    int keys = settings.by().size();
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      if (!column.type().toString().equals(present.columns().get(column.name()))) {
        for (String name :
            i < keys ? List.of("k" + i) : List.of("m" + (i - keys), "e" + (i - keys))) {
          statements.add(retype(state(), new Column(name, column.type())));
        }
        statements.add(retype(result(), column));
        statements.add(retype(panes(), column));
      }
    }
    return statements;
  }

  /** Returns the partition values of one of the rollup's tables, apart from {@link #NEXT}. */
  SortedSet<String> partitions(HiveSession session, TableName of) {
    return new Catalog(session)
        .partitions(of, "").stream()
            .map(partition -> partition.values().get(0))
            .filter(value -> !value.equals(NEXT))
            .collect(toCollection(TreeSet::new));
  }

  boolean hasPanesOf(HiveSession session, long run) {
    return !new Catalog(session).partitions(panes(), " PARTITION (run = " + run + ")").isEmpty();
  }

  /** Counts the windows in the result table that start before the given time. */
  long countBefore(HiveSession session, Instant floor) {
    return session.number(
        template("rollup/count-frozen").with("floor", TimeSql.text(floor)).render());
  }

  List<String> dropDays(TableName of, List<String> days) {
    return dropPartitions(of, "end_day", days);
  }

  static List<String> dropPartitions(TableName of, String key, List<String> values) {
    return Lists.partition(values, TableSql.PARTITIONS_PER_LIST).stream()
        .map(
            some ->
                Template.named("table/drop-partitions")
                    .with("table", Quoting.name(of))
                    .with(
                        "partitions",
                        some.stream()
                            .map(
                                value -> "PARTITION (" + key + " = " + Quoting.literal(value) + ")")
                            .collect(joining(",\n  ")))
                    .render())
        .toList();
  }

  Template template(String name) {
    return Template.named(name)
        .with("table", Quoting.name(table))
        .with("result", Quoting.name(result()))
        .with("panes", Quoting.name(panes()))
        .with("state", Quoting.name(state()));
  }

  private static String retype(TableName of, Column column) {
    return Template.named("table/widen-column")
        .with("table", Quoting.name(of))
        .with("name", Quoting.name(column.name()))
        .with("column", Quoting.column(column))
        .render();
  }

  private String owner(String fingerprint) {
    return table.table() + " " + settings.name() + " " + fingerprint;
  }

  private TableName named(String suffix) {
    return named(table, settings.name(), suffix);
  }
}
