package restate.extension.rollup;

import com.google.common.collect.Range;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import restate.archive.privacy.FormerValues;
import restate.command.status.Status;
import restate.commit.Run;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.error.Wording;
import restate.extension.Auditor;
import restate.extension.DerivedTable;
import restate.extension.Discrepancy;
import restate.extension.Follower;
import restate.extension.Gate;
import restate.extension.Hold;
import restate.extension.Purgeable;
import restate.extension.Reporter;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.ErasedValues;
import restate.model.TableName;
import restate.report.Remainder;
import restate.report.ReportSection;
import restate.table.EventTable;
import restate.table.TablePlan;

/** Keeps windowed aggregates of the table up to date in tables of their own. */
public final class RollupExtension
    implements Auditor, Gate, Purgeable, Reporter, DerivedTable.Provider {
  static final String FIELD = "rollups";

  @Override
  public String name() {
    return "rollup";
  }

  @Override
  public SettingsSection<?> settings() {
    return RollupSettings.SECTION;
  }

  @Override
  public void check(TablePlan plan) {
    RollupSettings.of(plan.settings()).forEach(rollup -> new RollupFit(rollup).check(plan));
  }

  @Override
  public Optional<LedgerExtension<?>> ledger() {
    return Optional.of(RollupLedger.PART);
  }

  @Override
  public List<Object> commands() {
    return List.of(new RollupCommand());
  }

  @Override
  public Optional<Follower> newFollower(TableContext context) {
    return Optional.of(new RollupFollower(context.settings()));
  }

  @Override
  public List<ReportSection> emptyReport() {
    return List.of(RollupResult.section(List.of()));
  }

  @Override
  public List<DerivedTable> derivedTables(TableSettings table, Ledger ledger) {
    return RollupSettings.of(table).stream()
        .flatMap(rollup -> RollupResultTable.of(rollup, table, ledger).stream())
        .toList();
  }

  @Override
  public Optional<Status> status(TableContext context, Ledger ledger) {
    List<RollupStatus> rollups = RollupStatus.of(context.settings(), ledger);
    List<String> next =
        rollups.stream()
            .sorted(Comparator.comparing(RollupStatus::state).reversed())
            .flatMap(rollup -> Stream.ofNullable(rollup.next()))
            .toList();
    return Optional.of(new Status(ReportSection.ofEach(FIELD, rollups, RollupStatus::line), next));
  }

  @Override
  public List<Discrepancy> audit(
      TableContext context, Ledger ledger, EventTable table, boolean deep) {
    RollupAudit audit = new RollupAudit(context.settings(), ledger, table, context.progress());
    return RollupSettings.of(context.settings()).stream()
        .flatMap(rollup -> audit.check(rollup, deep).stream())
        .toList();
  }

  @Override
  public void purgeClear(RunContext context, FormerValues values) {
    context.follower(RollupFollower.class).purge(context, values);
  }

  @Override
  public List<Discrepancy> findClear(
      TableContext context, Ledger ledger, EventTable table, FormerValues values) {
    List<Discrepancy> found = new ArrayList<>();
    for (Map.Entry<String, RollupState> built : RollupLedger.statesOf(ledger).entrySet()) {
      StoredValues stored = new StoredValues(ledger, new RollupTables(table, built.getKey()), true);
      List<String> columns = stored.clearColumns(built.getValue(), values);
      if (!columns.isEmpty()) {
        String fault = "Rollup " + built.getKey() + " has clear values of " + Wording.some(columns);
        found.add(Discrepancy.of(fault, REMEDY));
      }
    }
    return found;
  }

  /** The follower has purged the ledger's rollups. A ledger that was lost may have built others. */
  @Override
  public List<Remainder> purgeErased(RunContext context, List<ErasedValues> erased) {
    Run run = context.run();
    EventTable table = run.table();
    if (!run.report().isDryRun() && table.exists()) {
      table.sqlEngine().stream()
          .flatMap(sql -> RollupTables.inDatabase(table, sql.database()).stream())
          .filter(name -> RollupLedger.stateOf(run.ledger(), name).isEmpty())
          .forEach(
              name -> new RollupPurge(run, new RollupTables(table, name), false).purgeUnrecorded());
    }
    return List.of();
  }

  @Override
  public List<TableName> ownTables(TableSettings table, Ledger ledger) {
    return RollupLedger.statesOf(ledger).keySet().stream()
        .flatMap(name -> RollupTables.names(table.name(), name).stream())
        .toList();
  }

  /** A rollup that is behind blocks every event hour. */
  @Override
  public List<Hold> holds(TableSettings table, Ledger ledger) {
    return RollupStatus.of(table, ledger).stream()
        .filter(RollupStatus::behind)
        .map(rollup -> rollup.fault() + ". If no run is at work on it: " + rollup.next())
        .map(message -> Hold.untilFollowed(name(), Range.all(), message))
        .toList();
  }
}
