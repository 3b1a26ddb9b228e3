package restate.extension;

import java.util.List;
import restate.commit.PeriodReplacer;
import restate.commit.Run;
import restate.commit.Transactions;
import restate.input.archive.PeriodFiles;
import restate.input.archive.RecoveredRows;
import restate.stage.PeriodReader;
import restate.table.HiveTable;
import restate.table.RowArchiver;
import restate.table.StagingArea;
import restate.table.Workspace;

/**
 * The objects that make up one run of a writing command. A command or an extension takes what its
 * own classes need, and keeps no reference to the context.
 */
public record RunContext(
    Workspace workspace,
    Run run,
    HiveTable table,
    Transactions transactions,
    PeriodFiles files,
    PeriodReader reader,
    RecoveredRows recoveredRows,
    PeriodReplacer replacer,
    Extensions extensions,
    List<Follower> followers) {
  public StagingArea.Factory stagingAreas() {
    return new StagingArea.Factory(workspace, table, run.operations());
  }

  public RowArchiver rowArchiver() {
    return new RowArchiver(run.ledger(), table, files, reader, recoveredRows);
  }

  /** Returns this run's follower of that class, for an extension's own commands. */
  public <T extends Follower> T follower(Class<T> type) {
    return followers.stream().filter(type::isInstance).map(type::cast).findFirst().orElseThrow();
  }
}
