package restate.command.compact;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import restate.commit.Run;
import restate.commit.Transaction;
import restate.commit.Transactions;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.model.Partition;
import restate.model.ProcessTime;
import restate.model.TableName;
import restate.report.Progress;
import restate.table.HiveTable;
import restate.table.ScratchTable;
import restate.table.TableQueries;

/**
 * Compaction of a partitioned table. The rows may not be in the archive, so Hive first copies them
 * to a table that is kept until they are back. An interrupted overwrite is repeated from that copy.
 */
public final class PartitionRewrite {
  private static final int PERIODS_PER_QUERY = 100;

  /** Partitions whose files average half a block or more are left as they are. */
  private static final long SMALL_BYTES = 64L << 20;

  /** One task writes each partition, so a larger one is better left in pieces. */
  private static final long MOST_BYTES = 2L << 30;

  private final Run run;
  private final Transactions transactions;
  private final Ledger ledger;
  private final HiveTable table;

  public PartitionRewrite(Run run, HiveTable table, Transactions transactions) {
    this.transactions = transactions;
    this.run = run;
    this.ledger = run.ledger();
    this.table = table;
  }

  /** Finishes an interrupted compaction, except for partitions replaced or expired since then. */
  public void finish(Entry.CompactionIntent begun) {
    if (table.catalog().describe(begun.copy()).isEmpty()) {
      giveUp(begun);
    } else if (table.exists()) {
      try (Transaction transaction = transactions.fenceAndBegin()) {
        overwrite(transaction, begun, () -> {});
      }
    }
  }

  List<CompactionResult.Part> perform(List<ProcessTime> periods) {
    ledger.maintenance().unfinished(Entry.CompactionIntent.class).ifPresent(this::finish);
    dropLeftovers();
    Map<Partition, Long> files = new TreeMap<>();
    for (List<ProcessTime> some : Lists.partition(periods, PERIODS_PER_QUERY)) {
      table
          .queries()
          .withSeveralFiles(table.sql(), some.stream().map(ProcessTime::digits).toList())
          .stream()
          .filter(partition -> recorded(partition).isPresent())
          .forEach(
              partition -> {
                TableQueries.Files found = table.queries().files(table.sql(), partition);
                if (found.bytes() < Math.min(SMALL_BYTES * found.count(), MOST_BYTES)) {
                  files.put(partition, found.count());
                }
              });
    }
    List<CompactionResult.Part> parts = new ArrayList<>();
    for (List<Partition> batch :
        Lists.partition(List.copyOf(files.keySet()), table.traits().partitionsPerInsert())) {
      rewrite(batch);
      for (Partition partition : batch) {
        parts.add(
            CompactionResult.Part.of(
                partition,
                run.report().isDryRun()
                    ? CompactionResult.State.PLANNED
                    : CompactionResult.State.DONE,
                requireNonNull(files.get(partition)),
                run.report().isDryRun()
                    ? null
                    : table.queries().files(table.sql(), partition).count()));
      }
    }
    return parts;
  }

  private void rewrite(List<Partition> batch) {
    try (Transaction transaction = transactions.fenceAndBegin()) {
      ScratchTable copy =
          new ScratchTable(
              new TableName(table.sql().name().database(), prefix() + transaction.id()),
              table.sqlAsItStands().shape().columns());
      Entry.CompactionIntent intent =
          new Entry.CompactionIntent(
              run.allocateStamp(),
              copy.name(),
              batch.stream().map(partition -> recorded(partition).orElseThrow()).toList());
      run.execute(copy.create(true, table.traits().wantsExternal()));
      run.execute(copy.fill(table.sqlAsItStands(), batch));
      overwrite(transaction, intent, () -> run.record(intent));
    }
  }

  /** Abandons a compaction whose copy is gone, and reports the periods that must be reloaded. */
  private void giveUp(Entry.CompactionIntent begun) {
    Map<Partition, Long> wanted = stillWanted(begun);
    Map<Partition, Long> found =
        wanted.isEmpty() || !table.exists() ? wanted : count(wanted.keySet());
    List<String> damaged =
        wanted.keySet().stream()
            .filter(key -> !Objects.equals(found.get(key), wanted.get(key)))
            .map(Partition::period)
            .distinct()
            .sorted()
            .toList();
    run.record(new Entry.Finished(Entry.CompactionIntent.KIND));
    String fault =
        "An interrupted compaction cannot be finished, since "
            + begun.copy()
            + " has been dropped. ";
    if (damaged.isEmpty()) {
      run.report().warn(fault + "No rows are missing.");
    } else {
      run.report()
          .stopped(
              new Failure(
                  ErrorCode.COUNT_MISMATCH,
                  fault
                      + "It has left "
                      + Wording.some(damaged)
                      + " short of rows.\nSee restate verify, and reload each: restate reprocess --process-time "
                      + damaged.get(0)));
    }
  }

  /** Returns the row counts of the intent's partitions, except those replaced or expired since. */
  private Map<Partition, Long> stillWanted(Entry.CompactionIntent rewriting) {
    Map<Partition, Long> wanted = new TreeMap<>();
    for (Entry.CompactionIntent.Part part : rewriting.parts()) {
      Partition partition = Partition.of(part.hour(), part.period());
      recorded(partition)
          .filter(part::equals)
          .ifPresent(same -> wanted.put(partition, part.rows()));
    }
    return wanted;
  }

  private Map<Partition, Long> count(Set<Partition> partitions) {
    List<String> periods = partitions.stream().map(Partition::period).distinct().toList();
    return Maps.filterKeys(table.queries().count(table.sql(), periods), partitions::contains);
  }

  private void overwrite(
      Transaction transaction, Entry.CompactionIntent rewriting, Runnable intent) {
    Map<Partition, Long> wanted = stillWanted(rewriting);
    ScratchTable copy = new ScratchTable(rewriting.copy(), table.sqlAsItStands().shape().columns());
    if (!wanted.isEmpty()) {
      run.perform(() -> checkCopy(copy, wanted));
      List<String> periods = wanted.keySet().stream().map(Partition::period).distinct().toList();
      transaction.publish(
          Progress.span(periods.stream().sorted().toList()),
          intent,
          List.of(copy.insertInto(table.sql(), wanted.keySet())));
      run.perform(() -> Partition.checkCounts(count(wanted.keySet()), wanted));
    }
    run.record(new Entry.Finished(Entry.CompactionIntent.KIND));
    run.execute(copy.drop());
  }

  private void checkCopy(ScratchTable copy, Map<Partition, Long> wanted) {
    List<String> differences =
        Partition.differences(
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
  private Optional<Entry.CompactionIntent.Part> recorded(Partition partition) {
    PeriodHistory history = ledger.period(new ProcessTime(partition.period()));
    return history
        .current()
        .filter(any -> history.unfinished().isEmpty())
        .flatMap(
            version ->
                partition
                    .hour()
                    .flatMap(
                        hour ->
                            Optional.ofNullable(ledger.cutoffs().kept(version).get(hour))
                                .map(
                                    rows ->
                                        new Entry.CompactionIntent.Part(
                                            version.processTime(), version.number(), hour, rows))));
  }

  /** Drops the scratch tables whose run ended before its intent, or just after its last entry. */
  private void dropLeftovers() {
    transactions.fenceAndBegin().close();
    table.catalog().dropStatements(table.sql().name().database(), prefix()).forEach(run::execute);
  }

  private String prefix() {
    return ScratchTable.lastingPrefix(ledger);
  }
}
