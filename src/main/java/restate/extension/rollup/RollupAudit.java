package restate.extension.rollup;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Optional;
import restate.config.TableSettings;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.ledger.Ledger;
import restate.model.TableName;
import restate.report.Progress;
import restate.table.EventTable;

/** The rollups' part of {@code verify}. */
record RollupAudit(TableSettings settings, Ledger ledger, EventTable table, Progress progress) {
  Optional<Discrepancy> check(RollupSettings rollup, boolean deep) {
    RollupStatus status = RollupStatus.of(rollup, settings, ledger);
    if (status.behind()) {
      return Optional.of(Discrepancy.of(status.fault(), requireNonNull(status.next())));
    }
    return RollupLedger.stateOf(ledger, rollup.name())
        .flatMap(state -> fault(rollup, state, deep))
        .map(fault -> "Rollup " + rollup.name() + " " + fault)
        .map(message -> Discrepancy.of(message, rollup.rebuildCommand()).holdingReaders());
  }

  private Optional<String> fault(RollupSettings rollup, RollupState state, boolean deep) {
    RollupTables tables = new RollupTables(table, rollup.name());
    List<TableName> missing =
        tables.all().stream()
            .filter(name -> tables.describe(name).filter(tables::owns).isEmpty())
            .toList();
    if (!missing.isEmpty()) {
      return Optional.of("lacks " + Wording.some(missing));
    }
    if (!deep || !ledger.matchesTable()) {
      return Optional.empty();
    }
    progress.step(Progress.Step.COUNT, "rollup " + rollup.name());
    ChangedTimes all =
        new ChangedTimes(ledger, rollup, settings.watermarkDelay(), Optional.empty());
    long different = new WindowSql(rollup, tables, state).countDifferent(all.input(Spans.ALL));
    return different == 0
        ? Optional.empty()
        : Optional.of("differs from a recomputation in " + Wording.count(different, "window"));
  }
}
