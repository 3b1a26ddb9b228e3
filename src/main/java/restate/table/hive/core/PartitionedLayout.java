package restate.table.hive.core;

import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import restate.config.ReplaceMode;
import restate.model.Partition;
import restate.model.StorageFormat;
import restate.table.PeriodReplacement;
import restate.table.hive.sql.ScratchTable;
import restate.table.hive.sql.StagingTable;
import restate.table.hive.sql.TableSql;

/** The process time is the last partition key, and a period is replaced partition by partition. */
record PartitionedLayout(HiveTable table) implements Layout {
  /** A period with more partitions than this is dropped by its process time, which is quicker. */
  private static final int MOST_NAMED = 4;

  @Override
  public String createStatement(String owner) {
    boolean external = table.traits().wantsExternal();
    StorageFormat format = table.settings().storedAs();
    return table.sql().create(List.of(), format, external, TableSql.ownedFiles(external), owner);
  }

  @Override
  public Plan plan(
      List<PeriodReplacement> replacements, Supplier<List<String>> inserts, StagingTable staging) {
    TableSql sql = table.sql();
    List<String> loads = inserts.get();
    List<PeriodReplacement> byPeriod = new ArrayList<>();
    List<PeriodReplacement> byName = new ArrayList<>();
    for (PeriodReplacement one : replacements) {
      boolean dropped = one.change().replace() == ReplaceMode.DROP;
      (dropped && one.droppedFirst().size() > MOST_NAMED ? byPeriod : byName).add(one);
    }
    List<String> statements =
        new ArrayList<>(sql.add(all(replacements, PeriodReplacement::orphans)));
    statements.addAll(
        table.emptyingStatements(all(replacements, PeriodReplacement::droppedFirst), staging));
    statements.addAll(sql.drop(all(byName, PeriodReplacement::droppedFirst)));
    statements.addAll(sql.dropPeriods(PeriodReplacement.periods(byPeriod)));
    statements.addAll(loads);
    statements.addAll(
        table.emptyingStatements(all(replacements, PeriodReplacement::droppedLast), staging));
    statements.addAll(sql.drop(all(replacements, PeriodReplacement::droppedLast)));
    return new Plan(statements, loads);
  }

  @Override
  public Set<Partition> rewrittenInPlace(PeriodReplacement replacement) {
    return replacement.overwritten();
  }

  @Override
  public List<String> planImport(
      StagingArea staging, ScratchTable rows, Set<Partition> wanted, Set<Partition> stale) {
    List<String> statements = new ArrayList<>(staging.attachForEmptying(stale));
    statements.addAll(table.sql().drop(stale));
    Iterables.partition(wanted, table.traits().partitionsPerInsert())
        .forEach(some -> statements.add(rows.insertInto(table.sql(), some)));
    return statements;
  }

  @Override
  public String trialLoad(StagingTable staging) {
    return table.sql().insert(staging, TableSql.inFiles(0, 0));
  }

  private static Set<Partition> all(
      List<PeriodReplacement> replacements, Function<PeriodReplacement, Set<Partition>> part) {
    return replacements.stream().map(part).flatMap(Set::stream).collect(toCollection(TreeSet::new));
  }
}
