package restate.extension.export;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.archive.privacy.FormerValues;
import restate.commit.Run;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.extension.DerivedTable;
import restate.extension.Follower;
import restate.extension.RunContext;
import restate.model.Column;

/** Brings the serving tables up to date at the end of one run, after the rollups. */
final class ExportFollower implements Follower {
  private final List<ExportResult> results = new ArrayList<>();
  private final Map<String, ExportSync.Task> requested = new HashMap<>();

  /** Asks for more than catching up with this rollup, at the end of this run. */
  void request(String rollup, ExportSync.Task task) {
    requested.put(rollup, task);
  }

  /** A purge of frozen windows leaves the rollup's run as it was, so every row is compared. */
  void purge(RunContext context, FormerValues values) {
    List<ExportSettings> exports = ExportSettings.of(context.workspace().settings());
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
    Run run = context.run();
    List<Failure> failures = new ArrayList<>();
    for (ExportSettings export : ExportSettings.of(context.workspace().settings())) {
      try {
        if (run.report().canGoOn()) {
          catchUp(context, export).ifPresent(results::add);
        }
      } catch (Failure e) {
        if (!e.code().affectsOneStep() && e.code().exitStatus() != ErrorCode.CONFIG.exitStatus()) {
          throw e;
        }
        failures.add(
            new Failure(
                e.code(),
                "The export to "
                    + export.target()
                    + " failed, and Hive keeps what was loaded. "
                    + e.getMessage()
                    + (e.code().affectsOneStep()
                        ? "\nOnce that is mended, the next load catches up."
                        : ""),
                e));
      }
      run.report().put(ExportResult.section(results));
    }
    if (!failures.isEmpty()) {
      throw Failure.ofAll(failures);
    }
  }

  private Optional<ExportResult> catchUp(RunContext context, ExportSettings export) {
    Run run = context.run();
    ExportSync.Task task = requested.getOrDefault(export.rollup(), ExportSync.Task.FOLLOW);
    Optional<DerivedTable> rollup =
        context
            .extensions()
            .derivedTable(export.rollup(), context.settings(), run.ledger())
            .filter(DerivedTable::isSettled);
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
            export,
            new ExportSync(run, context.table(), context.workspace(), rollup.get(), task)::perform);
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
