package restate.table.hive.compact;

import com.google.common.collect.Maps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.model.Durations;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.report.RunReport;
import restate.table.CompactionResult;
import restate.table.CompactionResult.Part;
import restate.table.CompactionResult.State;
import restate.table.Compactor;
import restate.table.files.DueTimes;
import restate.table.hive.core.HiveCompactor;
import restate.table.hive.core.HiveTable;

/**
 * Compaction of an acid table, which Hive's own workers carry out while loads and readers go on.
 */
public final class AcidCompaction implements Compactor {

  private final HiveTable table;
  private final HiveCompactor hive;
  private boolean putOff;

  public AcidCompaction(HiveTable table) {
    this.table = table;
    this.hive = new HiveCompactor(table);
  }

  /**
   * Requests compaction of the event hours before {@code below} that have several files. A
   * compaction that is under way is not requested again.
   */
  @Override
  public List<Part> compact(
      Committer run, List<PeriodId> written, @Nullable EventHour below, boolean all) {
    DueTimes times = new DueTimes(table.ledger(), table.shape(), below);
    Set<String> changed = times.writtenBy(written);
    Set<String> due = times.passed(changed);
    Map<Partition, State> states = hive.states();
    State next = table.report().isDryRun() ? State.PLANNED : State.REQUESTED;
    List<Part> parts = new ArrayList<>();
    for (Partition partition : table.partitions(Optional.empty())) {
      String time = table.shape().keys().timeOf(partition).orElse(null);
      if (time == null || !times.isPassed(time)) {
        continue;
      }
      State state = states.get(partition);
      boolean open = state == State.REQUESTED || state == State.FAILED;
      long files = open || due.contains(time) ? table.countFiles(partition) : 0;
      if (files > 1) {
        if (state == State.REQUESTED) {
          putOff |= changed.contains(time);
        } else {
          hive.request(partition);
        }
        parts.add(Part.of(table.shape(), partition, next, files, null));
      }
    }
    return parts;
  }

  /** Only a table that has been replaced by an acid one can have such an intent. */
  @Override
  public void finish(Committer run, Entry.CompactionIntent begun) {
    new PartitionRewrite(table).finish(run, begun);
  }

  /** Returns true if an event hour got new files that its running compaction may not cover. */
  @Override
  public boolean hasPutOff() {
    return putOff;
  }

  @Override
  public void await(RunReport report, CompactionResult requested, Duration timeout) {
    Map<Partition, Part> asked =
        Maps.uniqueIndex(requested.partitions(), part -> Partition.parse(part.partition()));
    Map<Partition, State> outcomes = hive.await(asked.keySet(), Set.of(), timeout);
    List<Part> parts = new ArrayList<>();
    asked.forEach(
        (partition, part) -> {
          // An unlisted compaction is done, because Hive forgets one only after it has succeeded.
          State state = outcomes.getOrDefault(partition, State.DONE);
          Long files = state == State.REQUESTED ? null : table.countFiles(partition);
          parts.add(Part.of(table.shape(), partition, state, part.filesBefore(), files));
        });
    report.detail(CompactionResult.of(parts));
    checkDone(parts, timeout);
  }

  private static void checkDone(List<Part> parts, Duration timeout) {
    if (count(parts, State.FAILED) > 0) {
      throw new Failure(
          ErrorCode.HIVE_FAILED,
          "Hive failed to compact "
              + Wording.count(count(parts, State.FAILED), "partition")
              + ". No rows were changed.\nSee why: restate query \"SHOW COMPACTIONS\". The next compact asks again.");
    }
    if (count(parts, State.REQUESTED) > 0) {
      throw new Failure(
          ErrorCode.NOT_COMPLETE,
          "After "
              + Durations.format(timeout)
              + ", Hive has yet to finish "
              + Wording.count(count(parts, State.REQUESTED), "partition")
              + ". The requests stand.\nIf SHOW COMPACTIONS shows no progress, the server needs hive.compactor.worker.threads above 0, and its"
              + " metastore hive.compactor.initiator.on and hive.compactor.cleaner.on.");
    }
  }

  private static long count(List<Part> parts, State state) {
    return parts.stream().filter(part -> part.state() == state).count();
  }
}
