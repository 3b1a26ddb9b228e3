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
  private Doctor() {}

  public static Diagnosis examine(TableContext configured, Extensions extensions) {
    TableContext context =
        extensions
            .upstream(configured)
            .map(upstream -> configured.with(upstream.refreshedSettings()))
            .orElse(configured);
    Checkup checkup = new Checkup();
    FolderChecks folders = new FolderChecks(context.folders(), context.platform(), checkup);
    if (!checkup.check("state", () -> folders.state(context.ledgers().open()))) {
      checkup.skip("landing", "hive", "table", "staging", "route");
      return checkup.diagnosis();
    }
    Ledger ledger = context.ledgers().open();
    checkup.check(
        "landing",
        () ->
            extensions
                .upstream(context)
                .map(upstream -> upstream.check(ledger))
                .orElseGet(() -> folders.landing(ledger)));
    try (EventTable table = context.openTable(ledger)) {
      if (table.examine(checkup)) {
        for (Extension extension : extensions.all()) {
          try {
            extension
                .diagnose(context, ledger, table, extensions)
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
    }
    YarnTaskRunner.of(context.folders(), context.platform(), context.progress(), Optional.empty())
        .ifPresent(runner -> checkup.check("yarn", () -> folders.yarn(runner)));
    return checkup.diagnosis();
  }
}
