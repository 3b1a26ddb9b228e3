package restate.extension.export;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.DerivedTable;
import restate.extension.Follower;
import restate.extension.RunContext;
import restate.model.Column;
import restate.report.RunReport;

/** Brings the serving tables up to date at the end of one run, after the rollups. */
final class ExportFollower implements Follower {
  private final List<ExportResult> results = new ArrayList<>();
  private final Map<String, ExportSync.Task> requested = new HashMap<>();

  /** Asks for more than catching up with this rollup, at the end of this run. */
  void request(String rollup, ExportSync.Task task) {
    requested.put(rollup, task);
  }

  /** A purge of frozen windows leaves the rollup's run as it was, so every row is compared. */
  void purge(RunContext context) {
    List<ExportSettings> exports = ExportSettings.of(context.settings());
    exports.forEach(export -> request(export.rollup(), ExportSync.Task.REPAIR));
    try {
      follow(context);
    } finally {
      requested.clear();
    }
  }

  /** A failure leaves that export behind, and does not block the others. */
  @Override
  public void follow(RunContext context) {
    RunReport report = context.run().report();
    Optional<Failure> failure =
        Follower.followEach(
            ExportSettings.of(context.settings()),
            export -> {
              if (report.canGoOn()) {
                catchUp(context, export).ifPresent(results::add);
                report.put(ExportResult.section(results));
              }
            },
            (export, e) ->
                Follower.leftBehind(
                    e,
                    "The export to " + export.target() + " failed, and Hive keeps what was loaded.",
                    "Once that is mended, the next load catches up."));
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  private Optional<ExportResult> catchUp(RunContext context, ExportSettings export) {
    Run run = context.run();
    ExportSync.Task task = requested.getOrDefault(export.rollup(), ExportSync.Task.FOLLOW);
    Optional<DerivedTable> rollup =
        export.find(context.tableContext(), run.ledger()).filter(DerivedTable::isSettled);
    if (rollup.isEmpty()) {
      if (task != ExportSync.Task.FOLLOW && !run.report().isDryRun()) {
        throw new Failure(
            ErrorCode.BEHIND,
            "Rollup "
                + export.rollup()
                + " is not up to date, so it cannot be exported. See: restate status");
      }
      return Optional.empty();
    }
    boolean behind = ExportStatus.of(export, rollup, run.ledger()).behind();
    if (!behind && task == ExportSync.Task.FOLLOW) {
      return Optional.empty();
    }
    if (behind && run.report().isDryRun()) {
      run.report().note("Would export rollup " + export.rollup() + " to " + export.target() + ".");
      return Optional.empty();
    }
    // An old copy of the ledger would send the newer rollup under an old number.
    run.table().definition().checkLedger();
    ExportResult result =
        ServingDatabase.connectAnd(
            export, database -> new ExportSync(run, rollup.get(), task, database).perform());
    if (behind || result.deleted() + result.inserted() > 0) {
      run.record(
          new ExportLedger.ExportEntry(
              run.stamp(),
              export.rollup(),
              export.target(),
              export.destination(),
              result.run(),
              run.ledger().erasures().count(),
              context.table().shape().columns().stream()
                  .map(Column::name)
                  .filter(rollup.get()::canHold)
                  .toList()));
    }
    return Optional.of(result);
  }
}
