package restate.table.iceberg.compact;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.jspecify.annotations.Nullable;
import restate.error.Pause;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.storage.FileEntry;
import restate.table.Attempt;
import restate.table.CompactionResult.Part;
import restate.table.Compactor;
import restate.table.files.DueTimes;
import restate.table.files.Merge;
import restate.table.files.MergeBatches;
import restate.table.files.MergeResults;
import restate.table.iceberg.commit.TableAttempt;
import restate.table.iceberg.core.IcebergTable;
import restate.table.iceberg.scan.FileRows;
import restate.table.iceberg.scan.OwnFiles;
import restate.table.iceberg.scan.ScanFilters;
import restate.table.iceberg.scan.SnapshotReader;

/**
 * Merges the small files that restate has written, with one snapshot for each batch. It leaves
 * alone what another engine has written, changed or deleted rows from, as the periods in the merged
 * file would all count as changed.
 */
public final class IcebergCompaction implements Compactor {

  private final IcebergTable table;
  private final Ledger ledger;
  private final MergeResults<SpecPartition> results;

  private boolean wasOvertaken;

  public IcebergCompaction(IcebergTable table) {
    this.table = table;
    this.ledger = table.access().ledger();
    this.results =
        new MergeResults<>(
            table.access().report(),
            (partition, state, before, after) ->
                partition.describe(ledger.grain(), state, before, after));
  }

  @Override
  public List<Part> compact(
      Committer run, List<PeriodId> written, @Nullable EventHour below, boolean all) {
    if (table.stored().isEmpty()) {
      return List.of();
    }
    run.fenceAndBegin().close();
    DueTimes due =
        new DueTimes(
            ledger, SpecPartition.timesOf(reader().table().spec(), table.storedShape()), below);
    Set<String> times = due.writtenBy(written);
    MergeBatches<SpecPartition> batches = new MergeBatches<>(all, batch -> merge(run, batch));
    Set<FileEntry> taken = new HashSet<>();
    for (List<String> some :
        Iterables.partition(all ? times : due.passed(times), ScanFilters.MOST_RANGES)) {
      Pause.checkInterrupted();
      plan(some, taken, batches);
    }
    batches.flush();
    return results.parts();
  }

  /**
   * A batch is committed whole or not at all, and the fence deletes the files of one that was not.
   */
  @Override
  public void finish(Committer run, Entry.CompactionIntent begun) {
    run.fenceAndBegin().close();
    run.record(new Entry.Finished(Entry.CompactionIntent.KIND));
  }

  @Override
  public boolean hasPutOff() {
    return wasOvertaken || results.hasFailures();
  }

  /**
   * Plans the merges in the partitions of these times.
   *
   * @param taken gathers the files of partitions that span several times, and may be listed again
   */
  private void plan(List<String> times, Set<FileEntry> taken, MergeBatches<SpecPartition> batches) {
    SnapshotReader reader = reader();
    InclusiveMetricsEvaluator spared =
        new InclusiveMetricsEvaluator(reader.table().schema(), spared(reader.filters()), false);
    Multiset<SpecPartition> held = HashMultiset.create();
    Map<SpecPartition, List<FileEntry>> free = new TreeMap<>();
    reader.forEachFile(
        SpecPartition.within(times, reader.filters()),
        task -> {
          SpecPartition partition = SpecPartition.of(task, reader.shape());
          FileEntry file = new FileRows(reader.table()).entry(task.file());
          held.add(partition);
          if (OwnFiles.isUntouched(task)
              && !spared.eval(task.file())
              && (partition.time().length() >= times.get(0).length() || taken.add(file))) {
            free.computeIfAbsent(partition, any -> new ArrayList<>()).add(file);
          }
        });
    free.forEach((partition, files) -> batches.add(partition, files, held.count(partition)));
  }

  /** Matches the rows of unfinished periods, and of those that are another job's. */
  private Expression spared(ScanFilters filters) {
    return Expressions.or(
        filters.periods(Lists.transform(ledger.unfinished(), PeriodId::digits)),
        Expressions.lessThan(
            filters.periodColumn(), ledger.since().map(PeriodId::digits).orElse("")));
  }

  private void merge(Committer run, List<Merge<SpecPartition>> merges) {
    if (table.access().report().isDryRun()) {
      int files = merges.stream().mapToInt(merge -> merge.files().size()).sum();
      table
          .committer()
          .announce(
              table.name(),
              "commit one snapshot that merges "
                  + Wording.count(files, "data file")
                  + " into "
                  + Wording.number(merges.size()));
      merges.forEach(merge -> results.merged(merge, 1));
      return;
    }
    try (Attempt attempt = run.fenceAndBegin()) {
      MergeBatch batch =
          new MergeBatch(
              TableAttempt.begin(table.committer(), table.name(), attempt),
              table.storedShape(),
              merges);
      if (batch.write(reader().table(), results::failed)) {
        List<String> times =
            merges.stream().map(merge -> merge.partition().time()).distinct().toList();
        attempt.publish(
            Wording.count(merges.stream().map(Merge::partition).distinct().count(), "partition"),
            () -> run.record(Entry.CompactionIntent.ofFiles(run.stamp(), times)),
            batch);
        run.record(new Entry.Finished(Entry.CompactionIntent.KIND));
      }
      batch.made().forEach(merge -> results.merged(merge, 1));
      wasOvertaken |= batch.made().size() < merges.size();
    }
  }

  private SnapshotReader reader() {
    return new SnapshotReader(
        table.committer().session().require(table.name()), table.storedShape());
  }
}
