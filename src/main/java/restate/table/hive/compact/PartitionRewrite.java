package restate.table.hive.compact;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PartitionSpec;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.report.Progress;
import restate.table.Attempt;
import restate.table.CompactionResult;
import restate.table.CompactionResult.State;
import restate.table.Compactor;
import restate.table.TableRowCounts;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StatementChange;
import restate.table.hive.sql.PartitionSql;
import restate.table.hive.sql.ScratchTable;
import restate.table.hive.sql.TableQueries;
import restate.table.hive.sql.TableSql;

/**
 * Compaction of a partitioned table. The rows may not be in the archive, so Hive first copies them
 * to a table that is kept until they are back. An interrupted overwrite is repeated from that copy.
 */
public record PartitionRewrite(HiveTable table) implements Compactor {
  private static final int PERIODS_PER_QUERY = 100;

  /** Partitions whose files average half a block or more are left as they are. */
  private static final long SMALL_BYTES = 64L << 20;

  /** One task writes each partition, so a larger one is better left in pieces. */
  private static final long MOST_BYTES = 2L << 30;

  /** Finishes an interrupted compaction, except for partitions replaced or expired since then. */
  @Override
  public void finish(Committer run, Entry.CompactionIntent begun) {
    TableName copy = begun.copy();
    if (copy == null) {
      new FileCompaction(table).finish(run, begun);
    } else if (table.catalog().describe(copy).isEmpty()) {
      giveUp(run, begun);
    } else if (table.exists()) {
      try (Attempt transaction = run.fenceAndBegin()) {
        overwrite(run, transaction, begun, () -> {});
      }
    }
  }

  @Override
  public List<CompactionResult.Part> compact(
      Committer run, List<PeriodId> periods, @Nullable EventHour below, boolean all) {

    // A scratch table is left if its run ended before its intent, or just after its last entry.
    run.fenceAndBegin().close();
    table.dropStatements(ScratchTable.lastingPrefix(table.ledger())).forEach(table::execute);

    Map<Partition, Long> files = findSmallFiles(periods);
    boolean planned = table.report().isDryRun();
    State state = planned ? State.PLANNED : State.DONE;
    List<CompactionResult.Part> parts = new ArrayList<>();
    for (List<Partition> batch :
        Iterables.partition(
            files.keySet(),
            Math.min(table.traits().partitionsPerInsert(), TableSql.PARTITIONS_PER_LIST))) {
      rewrite(run, batch);
      for (Partition partition : batch) {
        long before = requireNonNull(files.get(partition));
        Long after = planned ? null : table.countFiles(partition);
        parts.add(CompactionResult.Part.of(table.shape(), partition, state, before, after));
      }
    }
    return parts;
  }

  @Override
  public List<CompactionResult.Part> relocate(Committer run) {
    return new HiddenPartitions(table, run).moveAll();
  }

  /** Returns the number of files in each of the periods' partitions that is worth a rewrite. */
  private Map<Partition, Long> findSmallFiles(List<PeriodId> periods) {
    Map<Partition, Long> files = new TreeMap<>();
    for (List<String> some :
        Lists.partition(Lists.transform(periods, PeriodId::digits), PERIODS_PER_QUERY)) {
      for (Partition partition :
          new PartitionSql(table.sql()).withFiles(table.session(), table.sql().chosen(some), 2)) {
        if (!recorded(partition).isEmpty()) {
          TableQueries.Files found = table.queries().files(table.sql(), partition);
          if (found.bytes() < Math.min(SMALL_BYTES * found.count(), MOST_BYTES)) {
            files.put(partition, found.count());
          }
        }
      }
    }
    return files;
  }

  private void rewrite(Committer run, List<Partition> batch) {
    try (Attempt transaction = run.fenceAndBegin()) {
      String name = ScratchTable.lastingPrefix(table.ledger()) + transaction.id();
      ScratchTable copy = scratch(new TableName(table.settings().name().database(), name));
      List<Entry.CompactionIntent.Part> parts = new ArrayList<>();
      rowsOf(batch)
          .forEach(
              (hour, rows) -> {
                PeriodId period = new PeriodId(hour.period());
                parts.add(
                    new Entry.CompactionIntent.Part(
                        period,
                        settledVersion(period).orElseThrow(),
                        hour.hour().orElseThrow(),
                        rows));
              });
      Entry.CompactionIntent intent =
          new Entry.CompactionIntent(run.stamp(), copy.name(), parts, List.of());
      table.execute(copy.create(table.traits().wantsExternal()));
      table.execute(copy.fill(table.storedSql(), batch));
      overwrite(run, transaction, intent, () -> run.record(intent));
    }
  }

  /**
   * Returns the rows that a copy of these partitions must have. The ledger counts by event hour, so
   * with other keys Hive must first show that the periods have the recorded rows, and no others.
   */
  private Map<PeriodHour, Long> rowsOf(List<Partition> batch) {
    Map<PeriodHour, Long> rows = new TreeMap<>();
    if (table.shape().hasUsualKeys() || table.report().isDryRun()) {
      batch.forEach(partition -> rows.putAll(recorded(partition)));
      return rows;
    }
    List<String> periods = batch.stream().map(Partition::period).distinct().toList();
    periods.forEach(
        period -> rows.putAll(TableRowCounts.recorded(table.ledger(), new PeriodId(period))));
    TableSql kept = table.sql().from(Optional.ofNullable(table.ledger().cutoffs().table()));
    checkRows(table.queries().count(kept, periods), rows);
    return table.queries().count(new PartitionSql(table.sql()).limitedTo(batch), periods);
  }

  /** Abandons a compaction whose copy is gone, and reports the periods that must be reloaded. */
  private void giveUp(Committer run, Entry.CompactionIntent begun) {
    Map<PeriodHour, Long> wanted = recorded(stillWanted(begun).keySet());
    Map<PeriodHour, Long> found =
        wanted.isEmpty() || !table.exists() ? wanted : count(wanted.keySet());
    List<String> damaged =
        wanted.keySet().stream()
            .filter(key -> !Objects.equals(found.get(key), wanted.get(key)))
            .map(PeriodHour::period)
            .distinct()
            .sorted()
            .toList();
    run.record(new Entry.Finished(Entry.CompactionIntent.KIND));
    String fault =
        "An interrupted compaction cannot be finished, since "
            + begun.copy()
            + " has been dropped. ";
    if (damaged.isEmpty()) {
      table.report().warn(fault + "No rows are missing.");
    } else {
      String advice =
          "See restate verify, and reload each: restate reprocess --process-time " + damaged.get(0);
      String message =
          fault + "It has left " + Wording.some(damaged) + " short of rows.\n" + advice;
      table.report().stopped(new Failure(ErrorCode.COUNT_MISMATCH, message));
    }
  }

  /** Returns the rows in the intent's copy, except those replaced or expired since. */
  private Map<PeriodHour, Long> stillWanted(Entry.CompactionIntent rewriting) {
    Map<PeriodHour, Long> wanted = new TreeMap<>();
    for (Entry.CompactionIntent.Part part : rewriting.parts()) {
      if (settledVersion(part.period()).equals(Optional.of(part.version()))
          && table.ledger().cutoffs().keeps(part.hour())) {
        wanted.put(PeriodHour.of(part.hour(), part.period()), part.rows());
      }
    }
    return wanted;
  }

  private Map<PeriodHour, Long> count(Set<PeriodHour> partitions) {
    List<String> periods = partitions.stream().map(PeriodHour::period).distinct().toList();
    return Maps.filterKeys(table.queries().count(table.sql(), periods), partitions::contains);
  }

  private void overwrite(
      Committer run, Attempt transaction, Entry.CompactionIntent rewriting, Runnable intent) {
    Map<PeriodHour, Long> wanted = stillWanted(rewriting);
    ScratchTable copy = scratch(requireNonNull(rewriting.copy()));
    if (!wanted.isEmpty()) {
      table.unlessDryRun(
          () ->
              checkRows(Maps.filterKeys(copy.count(table.session()), wanted::containsKey), wanted));
      List<String> periods = wanted.keySet().stream().map(PeriodHour::period).distinct().toList();
      transaction.publish(
          Progress.span(periods.stream().sorted().toList()),
          intent,
          new StatementChange(table, List.of(copy.overwrite(table.storedSql(), wanted.keySet()))));
      table.unlessDryRun(
          () -> PeriodHour.checkCounts(count(wanted.keySet()), recorded(wanted.keySet())));
    }
    run.record(new Entry.Finished(Entry.CompactionIntent.KIND));
    table.execute(copy.drop());
  }

  private static void checkRows(Map<PeriodHour, Long> found, Map<PeriodHour, Long> wanted) {
    List<String> differences = PeriodHour.differences(found, wanted);
    if (!differences.isEmpty()) {
      throw new Failure(
          ErrorCode.COUNT_MISMATCH,
          "Not compacted, because the rows are not those that the ledger has: "
              + Wording.some(differences)
              + ".\nSee: restate verify");
    }
  }

  /**
   * Returns the ledger's rows of a partition's period and time, unless it must not be rewritten.
   */
  private Map<PeriodHour, Long> recorded(Partition partition) {
    PartitionSpec keys = table.shape().keys();
    PeriodId period = new PeriodId(partition.period());
    return settledVersion(period).isEmpty()
        ? Map.of()
        : Maps.filterKeys(
            TableRowCounts.recorded(table.ledger(), period),
            hour -> hour.hour().map(keys::timeOf).equals(keys.timeOf(partition)));
  }

  private Map<PeriodHour, Long> recorded(Set<PeriodHour> hours) {
    return Maps.toMap(
        hours,
        hour ->
            TableRowCounts.recorded(table.ledger(), new PeriodId(hour.period()))
                .getOrDefault(hour, 0L));
  }

  /** Returns the number of the current version, unless a change is unfinished. */
  private Optional<Integer> settledVersion(PeriodId period) {
    PeriodHistory history = table.ledger().period(period);
    return history.current().filter(any -> history.unfinished().isEmpty()).map(Version::number);
  }

  private ScratchTable scratch(TableName name) {
    return new ScratchTable(name, table.storedShape().columns());
  }
}
