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
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.report.Progress;
import restate.table.Attempt;
import restate.table.CompactionResult;
import restate.table.CompactionResult.State;
import restate.table.Compactor;
import restate.table.hive.core.HiveTable;
import restate.table.hive.core.StatementChange;
import restate.table.hive.sql.ScratchTable;
import restate.table.hive.sql.TableQueries;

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

    Map<PeriodHour, Long> files = findSmallFiles(periods);
    boolean planned = table.report().isDryRun();
    State state = planned ? State.PLANNED : State.DONE;
    List<CompactionResult.Part> parts = new ArrayList<>();
    for (List<PeriodHour> batch :
        Iterables.partition(files.keySet(), table.traits().partitionsPerInsert())) {
      rewrite(run, batch);
      for (PeriodHour partition : batch) {
        long before = requireNonNull(files.get(partition));
        Long after = planned ? null : table.countFiles(partition.usualPartition());
        parts.add(
            CompactionResult.Part.of(
                table.shape(), partition.usualPartition(), state, before, after));
      }
    }
    return parts;
  }

  /** Returns the number of files in each of the periods' partitions that is worth a rewrite. */
  private Map<PeriodHour, Long> findSmallFiles(List<PeriodId> periods) {
    Map<PeriodHour, Long> files = new TreeMap<>();
    for (List<String> some :
        Lists.partition(Lists.transform(periods, PeriodId::digits), PERIODS_PER_QUERY)) {
      for (PeriodHour partition : table.queries().withSeveralFiles(table.sql(), some)) {
        if (recorded(partition).isPresent()) {
          TableQueries.Files found = table.queries().files(table.sql(), partition.usualPartition());
          if (found.bytes() < Math.min(SMALL_BYTES * found.count(), MOST_BYTES)) {
            files.put(partition, found.count());
          }
        }
      }
    }
    return files;
  }

  private void rewrite(Committer run, List<PeriodHour> batch) {
    try (Attempt transaction = run.fenceAndBegin()) {
      String name = ScratchTable.lastingPrefix(table.ledger()) + transaction.id();
      ScratchTable copy = scratch(new TableName(table.settings().name().database(), name));
      List<Entry.CompactionIntent.Part> parts =
          batch.stream().map(partition -> recorded(partition).orElseThrow()).toList();
      Entry.CompactionIntent intent =
          new Entry.CompactionIntent(run.stamp(), copy.name(), parts, List.of());
      table.execute(copy.create(true, table.traits().wantsExternal()));
      table.execute(copy.fill(table.storedSql(), batch));
      overwrite(run, transaction, intent, () -> run.record(intent));
    }
  }

  /** Abandons a compaction whose copy is gone, and reports the periods that must be reloaded. */
  private void giveUp(Committer run, Entry.CompactionIntent begun) {
    Map<PeriodHour, Long> wanted = stillWanted(begun);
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

  /** Returns the row counts of the intent's partitions, except those replaced or expired since. */
  private Map<PeriodHour, Long> stillWanted(Entry.CompactionIntent rewriting) {
    Map<PeriodHour, Long> wanted = new TreeMap<>();
    for (Entry.CompactionIntent.Part part : rewriting.parts()) {
      PeriodHour partition = PeriodHour.of(part.hour(), part.period());
      recorded(partition)
          .filter(part::equals)
          .ifPresent(same -> wanted.put(partition, part.rows()));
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
      table.unlessDryRun(() -> checkCopy(copy, wanted));
      List<String> periods = wanted.keySet().stream().map(PeriodHour::period).distinct().toList();
      transaction.publish(
          Progress.span(periods.stream().sorted().toList()),
          intent,
          new StatementChange(table, List.of(copy.insertInto(table.sql(), wanted.keySet()))));
      table.unlessDryRun(() -> PeriodHour.checkCounts(count(wanted.keySet()), wanted));
    }
    run.record(new Entry.Finished(Entry.CompactionIntent.KIND));
    table.execute(copy.drop());
  }

  private void checkCopy(ScratchTable copy, Map<PeriodHour, Long> wanted) {
    List<String> differences =
        PeriodHour.differences(
            Maps.filterKeys(copy.count(table.session()), wanted::containsKey), wanted);
    if (!differences.isEmpty()) {
      throw new Failure(
          ErrorCode.COUNT_MISMATCH,
          "Not compacted, because the rows are not those that the ledger has: "
              + Wording.some(differences)
              + ".\nSee: restate verify");
    }
  }

  /** Returns what the ledger records for a partition, or empty if it must not be rewritten. */
  private Optional<Entry.CompactionIntent.Part> recorded(PeriodHour partition) {
    PeriodId period = new PeriodId(partition.period());
    PeriodHistory history = table.ledger().period(period);
    Version version = history.current().orElse(null);
    EventHour hour = partition.hour().orElse(null);
    if (version == null || hour == null || !history.unfinished().isEmpty()) {
      return Optional.empty();
    }
    return Optional.ofNullable(table.ledger().cutoffs().kept(version).get(hour))
        .map(rows -> new Entry.CompactionIntent.Part(period, version.number(), hour, rows));
  }

  private ScratchTable scratch(TableName name) {
    return new ScratchTable(name, table.storedShape().columns());
  }
}
