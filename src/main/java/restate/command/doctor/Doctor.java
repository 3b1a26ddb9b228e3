package restate.command.doctor;

import java.util.Optional;
import restate.error.Failure;
import restate.extension.Auditor;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.read.yarn.YarnTaskRunner;
import restate.report.Checkup;
import restate.report.Diagnosis;
import restate.table.EventTable;

/** Tries each thing that a load needs, the way a load would. It changes no table and no ledger. */
public final class Doctor {
  private Doctor() {}

  public static Diagnosis examine(TableContext configured) {
    TableContext context =
        configured
            .upstream()
            .map(upstream -> configured.with(upstream.refreshedSettings()))
            .orElse(configured);
    Checkup checkup = new Checkup();
    FolderChecks folders = new FolderChecks(context.folders(), context.platform(), checkup);
    if (!checkup.check("state", () -> folders.state(context.ledgers().open()))) {
      if (context.settings().isIceberg()) {
        checkup.skip("landing", "catalog", "table", "folder", "staging");
      } else {
        checkup.skip("landing", "hive", "table", "staging", "route");
      }
      return checkup.diagnosis();
    }
    Ledger ledger = context.ledgers().open();
    checkup.check(
        "landing",
        () ->
            context
                .upstream()
                .map(upstream -> upstream.check(ledger))
                .orElseGet(() -> folders.landing(ledger)));
    try (EventTable table = context.openTable(ledger)) {
      if (table.examine(checkup)) {
        for (Auditor extension : context.extensions().in(Auditor.class)) {
          try {
            extension.diagnose(context, ledger, table, checkup);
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
