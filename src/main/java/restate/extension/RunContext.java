package restate.extension;

import java.util.List;
import restate.archive.RecoveredRows;
import restate.archive.door.PeriodFiles;
import restate.commit.Run;
import restate.commit.replace.PeriodReplacer;
import restate.config.TableSettings;
import restate.read.PeriodReader;
import restate.reconcile.RowArchiver;
import restate.table.EventTable;

/**
 * The objects that make up one run of a writing command. A command or an extension takes what its
 * own classes need, and keeps no reference to the context.
 */
public record RunContext(
    TableContext tableContext,
    Run run,
    PeriodFiles files,
    PeriodReader reader,
    RecoveredRows recoveredRows,
    PeriodReplacer replacer,
    List<Follower> followers) {
  public EventTable table() {
    return run.table();
  }

  public TableSettings settings() {
    return tableContext.settings();
  }

  public Extensions extensions() {
    return tableContext.extensions();
  }

  public RowArchiver rowArchiver() {
    return new RowArchiver(run, files, reader, recoveredRows);
  }

  /** Returns this run's follower of that class, for an extension's own commands. */
  public <T extends Follower> T follower(Class<T> type) {
    return followers.stream().filter(type::isInstance).map(type::cast).findFirst().orElseThrow();
  }
}
