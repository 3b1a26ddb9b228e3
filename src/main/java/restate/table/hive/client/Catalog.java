package restate.table.hive.client;

import com.google.common.base.Splitter;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import restate.error.Failure;
import restate.model.Partition;
import restate.model.TableName;
import restate.sql.Quoting;
import restate.sql.Template;

/** Asks Hive which databases, tables and partitions it has. */
public record Catalog(HiveSession session) {
  private static final int TABLE_NOT_FOUND = 10_001;
  private static final int DATABASE_NOT_FOUND = 10_072;
  private static final int PARTITION_NOT_FOUND = 10_006;

  public Optional<TableDescription> describe(TableName table) {
    String sql = Template.named("hive/describe-table").with("table", Quoting.name(table)).render();
    return rowsUnless(sql, Set.of(TABLE_NOT_FOUND, DATABASE_NOT_FOUND))
        .map(TableDescription::parse);
  }

  /** Returns the folder of the table's database, or empty if there is no such database. */
  public Optional<String> databaseLocation(TableName table) {
    String sql =
        Template.named("hive/describe-database")
            .with("database", Quoting.name(table.database()))
            .render();
    return rowsUnless(sql, Set.of(DATABASE_NOT_FOUND)).map(rows -> rows.get(0).get(2));
  }

  /** Returns the names of the database's tables. */
  public List<String> tables(String database) {
    String sql =
        Template.named("hive/list-tables").with("database", Quoting.name(database)).render();
    return session.rows(sql).stream().map(row -> row.get(0)).toList();
  }

  /** Runs a SHOW TABLE EXTENDED, and returns its values by key. A missing partition has none. */
  public Map<String, String> facts(String query) {
    Map<String, String> facts = new HashMap<>();
    for (List<String> row : rowsUnless(query, Set.of(PARTITION_NOT_FOUND)).orElse(List.of())) {
      List<String> pair = Splitter.on(':').limit(2).trimResults().splitToList(row.get(0));
      facts.put(pair.get(0), pair.get(pair.size() - 1));
    }
    return facts;
  }

  /** Does the same for a partition, whose table Hive 4 looks for in the current database alone. */
  public Map<String, String> partitionFacts(String database, String query) {
    String current = session.rows(Template.named("hive/current-database").render()).get(0).get(0);
    if (current.equalsIgnoreCase(database)) {
      return facts(query);
    }
    use(database);
    try {
      return facts(query);
    } finally {
      use(current);
    }
  }

  private void use(String database) {
    session.execute(
        Template.named("hive/use-database").with("database", Quoting.name(database)).render());
  }

  public List<Partition> partitions(TableName table, String spec) {
    String listing =
        Template.named("hive/list-partitions")
            .with("table", Quoting.name(table))
            .with("spec", spec)
            .render();
    return rowsUnless(listing, Set.of(PARTITION_NOT_FOUND)).orElse(List.of()).stream()
        .map(row -> Partition.parse(row.get(0)))
        .toList();
  }

  private Optional<List<List<String>>> rowsUnless(String sql, Set<Integer> absent) {
    try {
      return Optional.of(session.rows(sql));
    } catch (Failure e) {
      if (HiveSession.serverError(e).filter(a -> absent.contains(a.code())).isPresent()) {
        return Optional.empty();
      }
      throw e;
    }
  }
}
