package restate.testing.memory;

import java.util.List;
import java.util.Optional;
import restate.ledger.Entry;
import restate.model.EventHour;
import restate.model.FormerVersions;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.table.CompactionResult;
import restate.table.Compactor;
import restate.table.OldFiles;
import restate.table.TableAccess;

/** The upkeep of a table in memory, whose only files are those that a run has staged. */
record NoFiles(TableAccess access) implements Compactor, OldFiles {
  @Override
  public void deleteLeftovers() {
    access.unlessDryRun(
        () ->
            access.listEarlier(access.folders().staging()).stream()
                .filter(folder -> folder.name().startsWith(access.folders().stagingPrefix()))
                .forEach(folder -> folder.location().delete()));
  }

  @Override
  public List<CompactionResult.Part> compact(
      Committer run, List<PeriodId> written, EventHour below, boolean all) {
    return List.of();
  }

  @Override
  public void finish(Committer run, Entry.CompactionIntent begun) {
    throw new IllegalStateException("A table in memory begins no compaction.");
  }

  @Override
  public List<String> findReplaced(FormerVersions former, List<TableName> derived) {
    return List.of();
  }

  @Override
  public Optional<String> removeReplaced(FormerVersions former, List<TableName> derived) {
    return Optional.empty();
  }
}
