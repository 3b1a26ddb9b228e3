package restate.extension.rollup;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.model.TableName;
import restate.report.Progress;
import restate.table.EventTable;
import restate.table.hive.HiveEventTable;

/** The rollups' part of {@code verify}. */
record RollupAudit(TableContext workspace, Ledger ledger, EventTable table) {
  List<Discrepancy> perform(boolean deep) {
    List<Discrepancy> found = new ArrayList<>();
    for (RollupSettings rollup : RollupSettings.of(workspace.settings())) {
      RollupStatus status = RollupStatus.of(rollup, workspace.settings(), ledger);
      if (status.behind()) {
        found.add(Discrepancy.of(status.fault(), requireNonNull(status.next())));
      } else {
        RollupLedger.stateOf(ledger, rollup.name())
            .flatMap(state -> fault(rollup, state, deep))
            .ifPresent(
                fault ->
                    found.add(
                        Discrepancy.of(
                                "Rollup " + rollup.name() + " " + fault, rollup.rebuildCommand())
                            .holdingReaders()));
      }
    }
    return found;
  }

  private Optional<String> fault(RollupSettings rollup, RollupState state, boolean deep) {
    RollupTables tables = new RollupTables(workspace.settings().name(), rollup);
    List<TableName> missing =
        tables.all().stream()
            .filter(
                name -> HiveEventTable.hive(table).describe(name).filter(tables::owns).isEmpty())
            .toList();
    if (!missing.isEmpty()) {
      return Optional.of("lacks " + Wording.some(missing));
    }
    if (!deep || !ledger.matchesTable()) {
      return Optional.empty();
    }
    workspace.progress().step(Progress.Step.COUNT, "rollup " + rollup.name());
    ChangedTimes all =
        new ChangedTimes(ledger, rollup, workspace.settings().watermarkDelay(), Optional.empty());
    long different =
        new WindowSql(tables, table.shape(), state.columns(), state.perRow())
            .countDifferent(HiveEventTable.hive(table).session(), all.input(Spans.ALL));
    return different == 0
        ? Optional.empty()
        : Optional.of("differs from a recomputation in " + Wording.count(different, "window"));
  }
}
