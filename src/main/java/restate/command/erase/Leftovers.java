package restate.command.erase;

import restate.commit.Run;
import restate.input.Reject;
import restate.input.archive.PeriodFiles;
import restate.input.erasure.TextSearch;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.ErasedValues;
import restate.model.ProcessTime;
import restate.stage.unique.KeyStore;
import restate.table.HiveTable;
import restate.table.ScratchTable;
import restate.table.StagingArea;
import restate.table.Workspace;
import restate.table.route.direct.DirectRouteFolders;

/**
 * Removes erased values from the smaller things that restate keeps, and from what kills have left.
 */
record Leftovers(Run run, Workspace workspace, HiveTable table, PeriodFiles files, KeyStore keys) {

  static boolean hasValue(Reject reject, Ledger ledger) {
    return ledger.erasures().values().stream()
        .anyMatch(
            values ->
                TextSearch.isIn(reject.raw(), values, 0)
                    || TextSearch.isIn(reject.reason(), values, ErasedValues.DISTINCTIVE_LENGTH));
  }

  /** No statement of an earlier attempt may still be running. */
  void remove() {
    Ledger ledger = run.ledger();
    for (ProcessTime period : files.rejects().folders().keySet()) {
      files
          .rejects()
          .deleteOthers(period, ledger.period(period).current().map(Version::rejects).orElse(null));
      files.rejects().removeRefused(period, reject -> hasValue(reject, ledger));
    }
    for (ProcessTime period : keys.periods()) {
      keys.remove(
          period,
          part -> ledger.erasures().values().stream().anyMatch(values -> values.contains(part)),
          ledger.hasEveryVersionOf(period));
    }
    StagingArea.deleteLeftovers(run, workspace, table);
    run.deleteLeftovers(workspace.state().child("scratch"), any -> true);
    new DirectRouteFolders(workspace.state(), workspace.storage()).deleteUnused(run);
    if (table.exists()) {
      table
          .catalog()
          .dropStatements(table.sql().name().database(), ScratchTable.lastingPrefix(ledger))
          .forEach(run::execute);
    }
  }
}
