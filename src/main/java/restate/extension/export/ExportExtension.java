package restate.extension.export;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.archive.privacy.FormerValues;
import restate.command.status.Status;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.extension.Auditor;
import restate.extension.Claims;
import restate.extension.Discrepancy;
import restate.extension.Follower;
import restate.extension.Purgeable;
import restate.extension.Reporter;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.LedgerExtension;
import restate.model.ErasedValues;
import restate.report.Checkup;
import restate.report.Remainder;
import restate.report.ReportSection;
import restate.table.EventTable;

/** Keeps tables in serving databases equal to rollups. It connects only when one is behind. */
public final class ExportExtension implements Auditor, Purgeable, Reporter {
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
  public void claim(TableSettings table, Claims claims) {
    for (ExportSettings export : ExportSettings.of(table)) {
      claims.identified(
          export.destination(),
          "the table " + export.target(),
          "rollups",
          export.rollup(),
          "export");
    }
  }

  @Override
  public Optional<LedgerExtension<?>> ledger() {
    return Optional.of(ExportLedger.PART);
  }

  @Override
  public List<Object> commands() {
    return List.of(new ExportCommand());
  }

  @Override
  public Optional<Follower> newFollower(TableContext context) {
    return Optional.of(new ExportFollower());
  }

  @Override
  public List<ReportSection> emptyReport() {
    return List.of(ExportResult.section(List.of()));
  }

  @Override
  public Optional<Status> status(TableContext context, Ledger ledger) {
    List<ExportStatus> exports =
        audits(context, ledger)
            .map(audit -> ExportStatus.of(audit.export(), audit.rollup(), ledger))
            .toList();
    return Optional.of(
        new Status(
            ReportSection.ofEach(FIELD, exports, ExportStatus::line),
            exports.stream().anyMatch(ExportStatus::behind) ? List.of("restate load") : List.of()));
  }

  @Override
  public List<Discrepancy> audit(
      TableContext context, Ledger ledger, EventTable table, boolean deep) {
    return audits(context, ledger).flatMap(audit -> audit.compare(ledger, table).stream()).toList();
  }

  @Override
  public void purgeClear(RunContext context, FormerValues values) {
    context.follower(ExportFollower.class).purge(context);
  }

  @Override
  public List<Discrepancy> findClear(
      TableContext context, Ledger ledger, EventTable table, FormerValues values) {
    return ExportAudit.formerWith(values, ledger, ExportSettings.of(context.settings()));
  }

  @Override
  public void diagnose(TableContext context, Ledger ledger, EventTable table, Checkup checkup) {
    if (!ExportSettings.of(context.settings()).isEmpty()) {
      checkup.check(
          name(), () -> audits(context, ledger).map(ExportAudit::tryOut).collect(joining(" ")));
    }
  }

  /** The ledger has no user or password with which to reach a former export's database. */
  @Override
  public List<Remainder> purgeErased(RunContext context, List<ErasedValues> erased) {
    Ledger ledger = context.run().ledger();
    return ExportLedger.former(ledger, ExportSettings.of(context.settings()))
        .filter(last -> erased.stream().anyMatch(one -> last.mayHaveErased(ledger, one)))
        .map(
            last ->
                new Remainder(
                    "The rows that an earlier configuration exported to " + last.table(),
                    "you put that export back and run restate erase --again --reason TEXT, or drop that table and run restate export forget "
                        + last.name()))
        .toList();
  }

  private static Stream<ExportAudit> audits(TableContext context, Ledger ledger) {
    return ExportSettings.of(context.settings()).stream()
        .map(export -> new ExportAudit(export, export.find(context, ledger)));
  }
}
