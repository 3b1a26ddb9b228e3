package restate.command.doctor;

import java.util.Optional;
import restate.error.Failure;
import restate.extension.Extension;
import restate.extension.Extensions;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.read.yarn.YarnTaskRunner;
import restate.report.Checkup;
import restate.report.Diagnosis;
import restate.table.EventTable;

/** Tries each thing that a load needs, the way a load would. It changes no table and no ledger. */
public final class Doctor {
  private final TableContext workspace;
  private final Extensions extensions;
  private final Checkup checkup = new Checkup();

  private Doctor(TableContext workspace, Extensions extensions) {
    this.workspace = workspace;
    this.extensions = extensions;
  }

  public static Diagnosis examine(TableContext workspace, Extensions extensions) {
    Doctor doctor =
        new Doctor(
            extensions
                .upstream(workspace)
                .map(upstream -> workspace.with(upstream.refreshedSettings()))
                .orElse(workspace),
            extensions);
    doctor.examine();
    return doctor.checkup.diagnosis();
  }

  private void examine() {
    if (!checkup.check("state", () -> folders("state").state())) {
      checkup.skip("landing", "hive", "table", "staging", "route");
      return;
    }
    Ledger ledger = workspace.ledgers().open();
    checkup.check(
        "landing",
        () ->
            extensions
                .upstream(workspace)
                .map(upstream -> upstream.check(ledger))
                .orElseGet(() -> folders("landing").landing(ledger)));
    try (EventTable table = workspace.openTable(ledger)) {
      if (table.examine(checkup)) {
        extensions.all().forEach(extension -> diagnose(extension, ledger, table));
      }
    }
    YarnTaskRunner.of(
            workspace.folders(), workspace.platform(), workspace.progress(), Optional.empty())
        .ifPresent(runner -> checkup.check("yarn", () -> folders("yarn").yarn(runner)));
  }

  private FolderChecks folders(String check) {
    return new FolderChecks(workspace, warning -> checkup.warn(check, warning));
  }

  private void diagnose(Extension extension, Ledger ledger, EventTable table) {
    try {
      extension
          .diagnose(workspace, ledger, table, extensions)
          .ifPresent(
              found ->
                  checkup.add(
                      extension.name(),
                      found.isWarning() ? Diagnosis.Result.WARNING : Diagnosis.Result.OK,
                      found.message()));
    } catch (Failure e) {
      checkup.fail(extension.name(), e);
    }
  }
}
