package restate.table.hive.core;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.slf4j.LoggerFactory;
import restate.config.ReplaceMode;
import restate.datafile.staging.StagingFiles;
import restate.error.Failure;
import restate.model.Partition;
import restate.model.PartitionSpec;
import restate.table.PeriodReplacement;
import restate.table.hive.sql.StagingTable;
import restate.table.hive.sql.TableSql;

/** The process time is the last partition key, and a period is replaced partition by partition. */
record PartitionedLayout(HiveTable table) implements Layout {

  @Override
  public Plan plan(
      List<PeriodReplacement> replacements, Supplier<List<String>> inserts, StagingArea staging) {
    TableSql sql = table.sql();
    Set<Partition> orphans = new TreeSet<>();
    Set<Partition> first = new TreeSet<>();
    Set<Partition> last = new TreeSet<>();
    for (PeriodReplacement one : replacements) {
      Set<Partition> filled = filled(one, staging.files());
      orphans.addAll(orphans(one, filled));
      if (rewritesInPlace(one)) {
        last.addAll(Sets.difference(one.partitions(), filled));
      } else {
        first.addAll(one.partitions());
      }
    }
    first.addAll(orphans);
    List<String> loads = inserts.get();
    List<String> statements = new ArrayList<>(table.emptyingStatements(first, staging.table()));
    statements.addAll(sql.dropFirst(replacements, first));
    statements.addAll(loads);
    statements.addAll(table.emptyingStatements(last, staging.table()));
    statements.addAll(sql.drop(last));
    // Once an orphaned folder is a partition, it can be dropped.
    List<StatementChange.Step> steps = new ArrayList<>(StatementChange.Step.adding(table, orphans));
    steps.addAll(StatementChange.Step.of(statements));
    return new Plan(steps, loads);
  }

  @Override
  public boolean rewritesInPlace(PeriodReplacement replacement) {
    return replacement.change().replace() != ReplaceMode.DROP;
  }

  @Override
  public String trialLoad(StagingTable staging) {
    return table.sql().insert(staging, TableSql.inFiles(0, 0));
  }

  private Set<Partition> filled(PeriodReplacement one, StagingFiles files) {
    return files.eventKeys(one.period()).stream()
        .map(key -> table.partition(key, one.period()))
        .collect(toSet());
  }

  /** Returns the folders that an interrupted statement may have left without a partition. */
  private Set<Partition> orphans(PeriodReplacement one, Set<Partition> filled) {
    Set<Partition> orphans = new TreeSet<>();
    if (table.ledger().period(one.period()).unfinished().isEmpty()) {
      return orphans;
    }
    PartitionSpec keys = table.shape().keys();
    if (keys.columnKeys().isEmpty()) {
      one.possible().stream()
          .flatMap(hour -> hour.hour().stream())
          .forEach(hour -> orphans.add(table.partition(keys.timeOf(hour), one.period())));
    } else {
      orphans.addAll(filled);
      orphans.addAll(folders(one));
    }
    orphans.removeAll(one.partitions());
    return orphans;
  }

  /** The ledger has no values of column keys, so only the folders can tell them. */
  private Set<Partition> folders(PeriodReplacement one) {
    try {
      return table.exists() ? table.folders().list(one.possible()).keySet() : Set.of();
    } catch (Failure e) {
      LoggerFactory.getLogger(PartitionedLayout.class).debug("Only Hive can see the table", e);
      return Set.of();
    }
  }
}
