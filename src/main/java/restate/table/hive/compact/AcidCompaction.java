package restate.table.hive.compact;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Pause;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.model.Durations;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.report.RunReport;
import restate.table.CompactionResult;
import restate.table.Compactor;
import restate.table.hive.core.HiveTable;
import restate.table.hive.sql.CompactorSql;

/**
 * Compaction of an acid table, which Hive's own workers carry out while loads and readers go on.
 */
public final class AcidCompaction implements Compactor {
  private static final Logger LOG = LoggerFactory.getLogger(AcidCompaction.class);
  private static final Duration POLL = Duration.ofSeconds(1);

  private final HiveTable table;
  private final CompactorSql sql;
  private boolean putOff;

  public AcidCompaction(HiveTable table) {
    this.table = table;
    this.sql = new CompactorSql(table.sql());
  }

  /**
   * Requests compaction of the event hours before {@code below} that have several files. A
   * compaction that is under way is not requested again.
   */
  @Override
  public List<CompactionResult.Part> compact(
      Committer run, List<PeriodId> written, @Nullable EventHour below, boolean all) {
    Set<EventHour> changed =
        written.stream()
            .flatMap(period -> table.ledger().period(period).versions().stream())
            .flatMap(committed -> committed.version().hours().keySet().stream())
            .collect(toSet());
    Entry.Compacted last = table.ledger().maintenance().compacted();
    EventHour seenBelow = all || last == null ? null : last.below();
    Map<Partition, String> states = sql.compactions(table.session());
    List<CompactionResult.Part> parts = new ArrayList<>();
    for (Partition partition : table.partitions(Optional.empty())) {
      String state = states.getOrDefault(partition, "");
      boolean open = CompactorSql.UNDER_WAY.contains(state) || CompactorSql.FAILED.contains(state);
      boolean candidate =
          partition
              .hour()
              .filter(hour -> below != null && hour.compareTo(below) < 0)
              .filter(
                  hour ->
                      open
                          || changed.contains(hour)
                          || seenBelow == null
                          || hour.compareTo(seenBelow) >= 0)
              .isPresent();
      long files = candidate ? table.queries().files(table.sql(), partition).count() : 0;
      if (files > 1) {
        if (CompactorSql.UNDER_WAY.contains(state)) {
          putOff |= changed.contains(partition.hour().orElseThrow());
        } else {
          table.execute(sql.compact(partition));
        }
        parts.add(
            CompactionResult.Part.of(
                partition,
                table.report().isDryRun()
                    ? CompactionResult.State.PLANNED
                    : CompactionResult.State.REQUESTED,
                files,
                null));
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
    long deadline = System.nanoTime() + TimeUnit.NANOSECONDS.convert(timeout);

    List<CompactionResult.Part> parts = withCurrentStates(requested.partitions());
    for (long told = 0, left;
        (left = count(parts, CompactionResult.State.REQUESTED)) > 0
            && System.nanoTime() - deadline < 0; ) {
      if (told == 0 || left <= told / 2) {
        LOG.info("Waiting for Hive to compact and clean {}.", Wording.count(left, "partition"));
        told = left;
      }
      Pause.sleep(POLL);
      parts = withCurrentStates(parts);
    }
    report.detail(CompactionResult.of(parts));
    checkDone(parts, timeout);
  }

  private List<CompactionResult.Part> withCurrentStates(List<CompactionResult.Part> parts) {
    Map<Partition, String> states = sql.compactions(table.session());
    List<CompactionResult.Part> now = new ArrayList<>();
    for (CompactionResult.Part part : parts) {
      Partition partition = Partition.ofEveryPeriod(part.eventHour());
      String state = states.getOrDefault(partition, "");
      now.add(
          part.state() != CompactionResult.State.REQUESTED || CompactorSql.UNDER_WAY.contains(state)
              ? part
              : CompactionResult.Part.of(
                  partition,
                  outcome(state),
                  part.filesBefore(),
                  table.queries().files(table.sql(), partition).count()));
    }
    return now;
  }

  /** An unlisted compaction is done, because Hive forgets one only some time after it succeeds. */
  private static CompactionResult.State outcome(String state) {
    return CompactorSql.FAILED.contains(state)
        ? CompactionResult.State.FAILED
        : state.equals(CompactorSql.DECLINED)
            ? CompactionResult.State.DECLINED
            : CompactionResult.State.DONE;
  }

  private static void checkDone(List<CompactionResult.Part> parts, Duration timeout) {
    if (count(parts, CompactionResult.State.FAILED) > 0) {
      throw new Failure(
          ErrorCode.HIVE_FAILED,
          "Hive failed to compact "
              + Wording.count(count(parts, CompactionResult.State.FAILED), "partition")
              + ". No rows were changed.\nSee why: restate query \"SHOW COMPACTIONS\". The next compact asks again.");
    }
    if (count(parts, CompactionResult.State.REQUESTED) > 0) {
      throw new Failure(
          ErrorCode.NOT_COMPLETE,
          "After "
              + Durations.format(timeout)
              + ", Hive has yet to finish "
              + Wording.count(count(parts, CompactionResult.State.REQUESTED), "partition")
              + ". The requests stand.\nIf SHOW COMPACTIONS shows no progress, the server needs hive.compactor.worker.threads above 0, and its"
              + " metastore hive.compactor.initiator.on and hive.compactor.cleaner.on.");
    }
  }

  private static long count(List<CompactionResult.Part> parts, CompactionResult.State state) {
    return parts.stream().filter(part -> part.state() == state).count();
  }
}
