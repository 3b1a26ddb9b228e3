package restate.table.hive.load;

import java.util.Collection;
import java.util.List;
import restate.model.Partition;
import restate.table.hive.sql.TableSql;

/** The statements that give partitions the row counts that query planners use. */
record StatisticsSql(TableSql table) {
  /** Analyzing a day also covers other periods, so it must replace this many statements to pay. */
  private static final int PERIODS_PER_DAY = 4;

  /** Analyzes these partitions of an ORC table, by period or, in a backfill, by event day. */
  List<String> analyze(Collection<Partition> partitions) {
    List<String> byPeriod =
        partitions.stream()
            .map(partition -> TableSql.periodSpec(partition.period()))
            .distinct()
            .toList();
    List<String> byDay = partitions.stream().map(table::daySpec).distinct().toList();
    return (byDay.size() * PERIODS_PER_DAY <= byPeriod.size() ? byDay : byPeriod)
        .stream()
            .map(
                spec ->
                    table.template("direct/analyze-partitions").with("partitions", spec).render())
            .toList();
  }
}
