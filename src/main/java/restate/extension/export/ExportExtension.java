package restate.extension.export;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.archive.privacy.FormerValues;
import restate.command.status.Status;
import restate.config.SettingsSection;
import restate.extension.Extension;
import restate.extension.Extensions;
import restate.extension.Follower;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.ErasedValues;
import restate.report.Remainder;
import restate.report.ReportSection;
import restate.table.EventTable;

/** Keeps tables in serving databases equal to rollups. It connects only when one is behind. */
public final class ExportExtension implements Extension {
  static final String FIELD = "exports";

  @Override
  public String name() {
    return "export";
  }

  @Override
  public SettingsSection<?> settings() {
    return ExportSettings.SECTION;
  }

  @Override
  public Optional<LedgerExtension<?>> ledger() {
    return Optional.of(ExportLedger.INSTANCE);
  }

  @Override
  public List<Object> commands() {
    return List.of(new ExportCommand());
  }

  @Override
  public Optional<Follower> follower(TableContext workspace, Extensions all) {
    return Optional.of(new ExportFollower());
  }

  @Override
  public List<ReportSection> emptyReport() {
    return List.of(ExportResult.section(List.of()));
  }

  @Override
  public Optional<Status> status(TableContext workspace, Ledger ledger, Extensions all) {
    List<ExportStatus> exports =
        ExportSettings.of(workspace.settings()).stream()
            .map(
                export ->
                    ExportStatus.of(
                        export, all.derivedTable(export.rollup(), workspace, ledger), ledger))
            .toList();
    return Optional.of(
        new Status(
            new ReportSection(FIELD, exports, exports.stream().map(ExportStatus::line).toList()),
            exports.stream().anyMatch(ExportStatus::behind) ? List.of("restate load") : List.of()));
  }

  @Override
  public List<Discrepancy> audit(
      TableContext workspace, Ledger ledger, EventTable table, Extensions all, boolean deep) {
    List<ExportSettings> present = ExportSettings.of(workspace.settings());
    return Stream.concat(
            audits(workspace, ledger, all).flatMap(audit -> audit.compare(ledger, table).stream()),
            ExportLedger.former(ledger, present)
                .findAny()
                .flatMap(any -> FormerValues.of(ledger, workspace.settings()))
                .stream()
                .flatMap(values -> ExportAudit.formerWith(values, ledger, present).stream()))
        .toList();
  }

  @Override
  public Optional<Finding> diagnose(
      TableContext workspace, Ledger ledger, EventTable table, Extensions all) {
    return Optional.of(
            audits(workspace, ledger, all).map(ExportAudit::tryOut).collect(joining(" ")))
        .filter(found -> !found.isEmpty())
        .map(found -> new Finding(found, false));
  }

  /** The ledger has no user or password with which to reach a former export's database. */
  @Override
  public List<Remainder> afterErasure(RunContext context, List<ErasedValues> erased) {
    Ledger ledger = context.run().ledger();
    return ExportLedger.former(ledger, ExportSettings.of(context.workspace().settings()))
        .filter(last -> erased.stream().anyMatch(one -> last.mayHaveErased(ledger, one.column())))
        .map(
            last ->
                new Remainder(
                    "The rows that an earlier configuration exported to " + last.table(),
                    "you put that export back and run restate erase --again --reason TEXT, or drop that table and run restate export forget "
                        + last.name()))
        .toList();
  }

  private static Stream<ExportAudit> audits(TableContext workspace, Ledger ledger, Extensions all) {
    return ExportSettings.of(workspace.settings()).stream()
        .map(
            export ->
                new ExportAudit(export, all.derivedTable(export.rollup(), workspace, ledger)));
  }
}
