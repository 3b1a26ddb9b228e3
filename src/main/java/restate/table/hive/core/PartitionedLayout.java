package restate.table.hive.core;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import restate.config.ReplaceMode;
import restate.datafile.staging.StagingFiles;
import restate.model.Partition;
import restate.model.StorageFormat;
import restate.table.PeriodReplacement;
import restate.table.hive.client.HiveSession;
import restate.table.hive.client.ServerTraits;
import restate.table.hive.sql.ScratchTable;
import restate.table.hive.sql.StagingTable;
import restate.table.hive.sql.TableSql;

/** The process time is the last partition key, and a period is replaced partition by partition. */
record PartitionedLayout() implements Layout {
  /** A period with more partitions than this is dropped by its process time, which is quicker. */
  private static final int MOST_NAMED = 4;

  @Override
  public String createStatement(
      TableSql table, StorageFormat format, boolean external, String owner) {
    return table.create(List.of(), format, external, TableSql.ownedFiles(external), owner);
  }

  @Override
  public void checkFormat(StorageFormat format) {}

  @Override
  public void checkServer(HiveSession session) {}

  @Override
  public Optional<String> whyNotDirect() {
    return Optional.empty();
  }

  @Override
  public boolean ordersStatements(HiveSession session) {
    return session.takesLocks();
  }

  @Override
  public void completeStaging(StagingFiles staging, List<String> periods) {}

  @Override
  public List<String> sessionSettings(Collection<Partition> partitions, ServerTraits server) {
    return List.of();
  }

  @Override
  public Plan plan(
      List<PeriodReplacement> replacements,
      Supplier<List<String>> inserts,
      HiveTable table,
      StagingTable staging) {
    TableSql sql = table.sql();
    List<String> loads = inserts.get();
    Map<Boolean, List<PeriodReplacement>> whole =
        replacements.stream()
            .collect(
                groupingBy(
                    one ->
                        one.change().replace() == ReplaceMode.DROP
                            && one.droppedFirst().size() > MOST_NAMED));
    List<String> statements =
        new ArrayList<>(sql.add(all(replacements, PeriodReplacement::orphans)));
    statements.addAll(
        table.emptyingStatements(all(replacements, PeriodReplacement::droppedFirst), staging));
    statements.addAll(
        sql.drop(all(whole.getOrDefault(false, List.of()), PeriodReplacement::droppedFirst)));
    statements.addAll(
        sql.dropPeriods(PeriodReplacement.periods(whole.getOrDefault(true, List.of()))));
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
      HiveTable table,
      StagingArea staging,
      ScratchTable rows,
      Set<Partition> wanted,
      Set<Partition> stale) {
    List<String> statements = new ArrayList<>(staging.attachForEmptying(stale));
    statements.addAll(table.sql().drop(stale));
    Iterables.partition(wanted, table.traits().partitionsPerInsert())
        .forEach(some -> statements.add(rows.insertInto(table.sql(), some)));
    return statements;
  }

  @Override
  public String trialLoad(TableSql table, StagingTable staging) {
    return table.insert(staging, 0, 0);
  }

  private static Set<Partition> all(
      List<PeriodReplacement> replacements, Function<PeriodReplacement, Set<Partition>> part) {
    return replacements.stream().map(part).flatMap(Set::stream).collect(toCollection(TreeSet::new));
  }
}
