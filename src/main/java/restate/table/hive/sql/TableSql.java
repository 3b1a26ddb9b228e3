package restate.table.hive.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import restate.model.Column;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.Partition;
import restate.model.PartitionKeys;
import restate.model.PeriodRange;
import restate.model.RowShape;
import restate.model.StorageFormat;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.StoredTable;
import restate.table.hive.client.TableDescription;

/**
 * Builds the SQL statements for a table. It does not run them.
 *
 * @param periodColumn where {@code process_time} is among the columns, if the layout has it there
 * @param scope an extra condition that is appended to the queries
 */
public record TableSql(
    TableName name, RowShape shape, LayoutName layout, int periodColumn, String scope) {

  /** Lists are kept short because the metastore turns each into one deeply nested expression. */
  public static final int PARTITIONS_PER_LIST = 50;

  private static final int PARTITIONS_PER_ATTACH = 300;

  /** Returns the SQL builder for an existing table. */
  public static TableSql of(TableName name, RowShape shape, TableDescription table) {
    return new TableSql(name, shape, table.layout(), table.periodColumn(), "");
  }

  /** Limits queries to these event hours, unless the table is partitioned by period anyway. */
  public TableSql within(Collection<Partition> partitions) {
    return layout.isPartitionedByPeriod()
        ? this
        : new TableSql(name, shape, layout, periodColumn, scope + " AND " + inHours(partitions));
  }

  /** Limits queries to the event hours from this cut-off on. */
  public TableSql from(Optional<EventHour> cutoff) {
    return cutoff
        .map(hour -> " AND " + eventKey() + " >= " + Quoting.literal(hour.digits()))
        .map(kept -> new TableSql(name, shape, layout, periodColumn, scope + kept))
        .orElse(this);
  }

  public String createDatabase() {
    return Template.named("hive/create-database")
        .with("database", Quoting.name(name.database()))
        .render();
  }

  /** Returns a CREATE TABLE. The layout supplies any columns and properties of its own. */
  public String create(
      List<String> lastColumns,
      StorageFormat format,
      boolean external,
      String properties,
      String owner) {
    List<String> columns = new ArrayList<>(shape.columns().stream().map(Quoting::column).toList());
    columns.addAll(lastColumns);
    List<String> keys =
        Lists.transform(layout.partitionKeys(shape.grain()), key -> key + " string");
    Template storage = Template.named("table/stored-as-" + format.name().toLowerCase(Locale.ROOT));
    String compression = format == StorageFormat.ORC ? ", 'orc.compress' = 'SNAPPY'" : "";
    String ownership = Quoting.properties(Map.of(StoredTable.OWNER, owner));
    return template("table/create-table")
        .with("external", external ? "EXTERNAL " : "")
        .with("columns", String.join(",\n  ", columns))
        .with("keys", String.join(", ", keys))
        .with("storage", storage.render())
        .with("properties", properties + compression + ", " + ownership)
        .render();
  }

  /**
   * Returns the table properties that make dropping a partition delete its files, and keep the
   * metastore from adding or dropping partitions by itself.
   */
  public static String ownedFiles(boolean external) {
    return external
        ? "'external.table.purge' = 'true', 'discover.partitions' = 'false'"
        : "'transactional' = 'false'";
  }

  public List<String> alter(List<Column> appended, List<Column> widened) {
    List<String> statements = new ArrayList<>();
    for (Column column : widened) {
      statements.add(
          template("table/widen-column")
              .with("name", Quoting.name(column.name()))
              .with("column", Quoting.column(column))
              .render());
    }
    if (!appended.isEmpty()) {
      statements.add(
          template("table/add-columns")
              .with("columns", appended.stream().map(Quoting::column).collect(joining(", ")))
              .render());
    }
    return statements;
  }

  public String setProperties(Map<String, String> values) {
    return template("table/set-properties").with("properties", Quoting.properties(values)).render();
  }

  public static String inFiles(int first, int last) {
    return Template.named("load/staged-rows")
        .with("first_file", "" + first)
        .with("last_file", "" + last)
        .render();
  }

  public String insert(StagingTable staging, String chosen) {
    return insert(Quoting.name(staging.name()), staging.values(), chosen);
  }

  String insert(String source, List<String> values, String chosen) {
    return template("load/insert")
        .with("values", String.join(", ", values))
        .with("key_values", keyValues("event_key"))
        .with("staging", source)
        .with("chosen", chosen)
        .render();
  }

  /** Returns the statements that add new partitions, each with its folder as its location. */
  public List<String> attach(SortedMap<Partition, String> folders) {
    List<String> specs = new ArrayList<>();
    folders.forEach((key, at) -> specs.add(spec(key) + " LOCATION " + Quoting.literal(at)));
    return inLists("direct/attach-partitions", specs, PARTITIONS_PER_ATTACH, "\n  ");
  }

  /** Returns the statement that replaces a partition's files with those in the folder. */
  public String overwrite(Partition partition, String folder) {
    return template("direct/overwrite-partition")
        .with("folder", Quoting.literal(folder))
        .with("partition", spec(partition))
        .render();
  }

  public static String explain(String statement) {
    return Template.named("hive/explain").with("statement", statement).render();
  }

  public List<String> add(Collection<Partition> partitions) {
    List<String> specs = partitions.stream().map(this::spec).toList();
    return inLists("table/add-partitions", specs, PARTITIONS_PER_LIST, "\n  ");
  }

  /** Drops partitions by name. The metastore searches once for each, so a large table is slow. */
  public List<String> drop(Collection<Partition> partitions) {
    return dropMatching(partitions.stream().map(this::spec));
  }

  /** Drops all of these periods' partitions, with one metastore search for each period. */
  public List<String> dropPeriods(Collection<String> periods) {
    return dropMatching(periods.stream().map(TableSql::periodSpec));
  }

  /** Drops all the partitions before the cut-off, with one search for each whole day or hour. */
  public List<String> dropBelow(EventHour cutoff, Collection<Partition> partitions) {
    String day = daySpec(Partition.ofEveryPeriod(cutoff));
    return dropMatching(
        partitions.stream()
            .map(one -> daySpec(one).equals(day) ? spec(one, keys().size() - 1) : daySpec(one))
            .distinct());
  }

  private List<String> dropMatching(Stream<String> specs) {
    return inLists("table/drop-partitions", specs.toList(), PARTITIONS_PER_LIST, ",\n  ");
  }

  /** Returns a statement for each list of partitions that is short enough. */
  private List<String> inLists(String template, List<String> specs, int size, String separator) {
    return Lists.partition(specs, size).stream()
        .map(some -> template(template).with("partitions", String.join(separator, some)).render())
        .toList();
  }

  public List<String> empty(Collection<Partition> partitions, StagingTable staging) {
    Template target =
        template("table/empty-partition").with("values", String.join(", ", staging.values()));
    List<String> targets =
        partitions.stream().map(one -> target.with("partition", spec(one)).render()).toList();
    Template all =
        Template.named("table/empty-partitions").with("staging", Quoting.name(staging.name()));
    return Lists.partition(targets, PARTITIONS_PER_LIST).stream()
        .map(some -> all.with("targets", String.join("\n", some)).render())
        .toList();
  }

  public String count(Collection<String> periods) {
    return template("table/count-by-number").with("periods", chosen(periods)).render();
  }

  String countByText(Collection<String> periods) {
    return template("table/count").with("periods", chosen(periods)).render();
  }

  String countAll(Optional<PeriodRange> range) {
    return template("table/count")
        .with("periods", range.map(TableSql::between).orElse("true"))
        .render();
  }

  private static String between(PeriodRange range) {
    String first = Quoting.literal(range.first().digits());
    String last = Quoting.literal(range.last().digits());
    return PartitionKeys.PROCESS_TIME + " BETWEEN " + first + " AND " + last;
  }

  public String chosen(Collection<String> periods) {
    return scope.isEmpty() ? anyOf(periods) : "(" + anyOf(periods) + ")" + scope;
  }

  public String inHours(Collection<Partition> partitions) {
    return eventKey()
        + " IN ("
        + Quoting.list(partitions.stream().map(Partition::eventKey).distinct().sorted().toList())
        + ")";
  }

  /** Returns expressions that cut the event-time partition keys out of an {@code event_key}. */
  public String keyValues(String eventKey) {
    return IntStream.range(0, keys().size() - 1)
        .mapToObj(key -> "substr(" + eventKey + ", " + (key == 0 ? "1, 4)" : 3 + 2 * key + ", 2)"))
        .collect(joining(", "));
  }

  public String newestEvents(Collection<String> periods) {
    return template("table/newest-events")
        .with("event_time", Quoting.name(shape.eventTime()))
        .with("periods", chosen(periods))
        .render();
  }

  public String spec(Partition partition) {
    return spec(partition, layout.partitionKeys(shape.grain()).size());
  }

  public static String periodSpec(String period) {
    return "PARTITION (" + PartitionKeys.PROCESS_TIME + "=" + Quoting.literal(period) + ")";
  }

  public String daySpec(Partition partition) {
    return spec(partition, PartitionKeys.ofEventTime(Grain.DAY).size());
  }

  private String spec(Partition partition, int keys) {
    return IntStream.range(0, keys)
        .mapToObj(i -> keys().get(i) + "=" + Quoting.literal(partition.values().get(i)))
        .collect(joining(", ", "PARTITION (", ")"));
  }

  public Template template(String template) {
    return Template.named(template)
        .with("table", Quoting.name(name))
        .with("keys", String.join(", ", keys()))
        .with("event_keys", String.join(", ", keys().subList(0, keys().size() - 1)));
  }

  private String eventKey() {
    return "concat(" + String.join(", ", PartitionKeys.ofEventTime(shape.grain())) + ")";
  }

  private List<String> keys() {
    return PartitionKeys.of(shape.grain());
  }

  static String anyOf(Collection<String> periods) {
    return periods.stream()
        .map(period -> PartitionKeys.PROCESS_TIME + " = " + Quoting.literal(period))
        .collect(joining(" OR "));
  }
}
