package restate.table.hive.sql;

import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import restate.model.Partition;
import restate.sql.Template;
import restate.table.hive.client.HiveSession;

/** Requests compactions of a transactional table from Hive, and reads their progress. */
public record CompactorSql(TableSql table) {
  public static final Set<String> UNDER_WAY = Set.of("initiated", "working", "ready for cleaning");
  public static final String DECLINED = "refused";
  public static final Set<String> FAILED =
      Set.of("failed", "aborted", "did not initiate", "attempted");

  public String compact(Partition partition) {
    return table.template("acid/compact").with("partition", table.spec(partition)).render();
  }

  /** Returns the state of each partition's latest compaction, in Hive's words. */
  public Map<Partition, String> compactions(HiveSession session) {
    Map<Partition, String> states = new TreeMap<>();
    session.rows(Template.named("acid/list-compactions").render()).stream()
        .filter(
            row ->
                row.get(1).equals(table.name().database())
                    && row.get(2).equals(table.name().table())
                    && row.get(0).matches("[0-9]+"))
        .sorted(Comparator.comparingLong(row -> Long.parseLong(row.get(0))))
        .forEach(row -> states.put(Partition.parse(row.get(3)).ofEveryPeriod(), row.get(5)));
    return states;
  }
}
