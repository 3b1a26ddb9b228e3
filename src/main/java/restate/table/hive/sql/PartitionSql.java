package restate.table.hive.sql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import restate.model.ColumnType;
import restate.model.Partition;
import restate.model.PartitionKey;
import restate.model.PartitionKeys;
import restate.sql.KeySql;
import restate.sql.Quoting;
import restate.table.hive.client.HiveSession;

/** Builds the expressions that tell a table's real partitions apart, and reads their values. */
public record PartitionSql(TableSql table) {

  /** Limits queries to these partitions, which are at most {@link TableSql#PARTITIONS_PER_LIST}. */
  public TableSql limitedTo(Collection<Partition> partitions) {
    String scope =
        table.scope()
            + " AND ("
            + partitions.stream().map(this::condition).collect(joining(" OR "))
            + ")";
    return new TableSql(table.name(), table.shape(), table.layout(), table.periodColumn(), scope);
  }

  /** Returns the condition for the partitions in which a key has one of these values. */
  public String having(PartitionKey key, Collection<String> values) {
    return table.keys().name(key)
        + " IN ("
        + values.stream().map(value -> KeySql.literal(key, value)).collect(joining(", "))
        + ")";
  }

  /** Asks for the partitions that meet a condition, and have rows in at least this many files. */
  public SortedSet<Partition> withFiles(HiveSession session, String condition, int files) {
    String query =
        table
            .template("table/count-files")
            .with("keys", String.join(", ", names()))
            .with("condition", condition)
            .with("files", "" + files)
            .render();
    return session.rows(query).stream().map(this::parse).collect(toCollection(TreeSet::new));
  }

  /** Returns a partition as queries spell it. A folder's number may have leading zeros. */
  public Partition asQueried(Partition partition) {
    List<String> values = new ArrayList<>();
    for (PartitionKey key : keys()) {
      values.add(PartitionKey.spell(key.parse(partition.values().get(values.size()))));
    }
    return new Partition(values, partition.period());
  }

  /** Returns the expression for a row's {@code key=value} pairs, with its process time last. */
  public String pairs() {
    List<String> pairs = new ArrayList<>();
    keys()
        .forEach(key -> pairs.add(Quoting.literal(key.name() + "=") + ", " + text(key) + ", '/'"));
    return "concat(" + String.join(", ", pairs) + ", 'process_time=', coalesce(process_time, ''))";
  }

  /** Hive prunes a default partition from any function of its key, so keys are only compared. */
  private String condition(Partition partition) {
    List<String> terms = new ArrayList<>();
    for (PartitionKey key : keys()) {
      String value = partition.values().get(terms.size());
      boolean isNull = value.equals(PartitionKey.NULL) && !key.type().isText();
      terms.add(
          table.keys().name(key) + (isNull ? " IS NULL" : " = " + KeySql.literal(key, value)));
    }
    if (!partition.period().isEmpty()) {
      terms.add(TableSql.anyOf(List.of(partition.period())));
    }
    return "(" + String.join(" AND ", terms) + ")";
  }

  private Partition parse(List<String> row) {
    int keys = keys().size();
    return asQueried(
        new Partition(
            row.subList(0, keys), table.layout().isPartitionedByPeriod() ? row.get(keys) : ""));
  }

  /** Returns the text of a key, which for a null is the default partition's name. */
  private String text(PartitionKey key) {
    String name = table.keys().name(key);
    return key.type().equals(ColumnType.STRING)
        ? name
        : "coalesce(CAST(" + name + " AS string), " + Quoting.literal(PartitionKey.NULL) + ")";
  }

  private List<String> names() {
    List<String> names = new ArrayList<>(table.keys().names());
    if (table.layout().isPartitionedByPeriod()) {
      names.add(PartitionKeys.PROCESS_TIME);
    }
    return names;
  }

  private List<PartitionKey> keys() {
    return table.shape().keys().keys();
  }
}
