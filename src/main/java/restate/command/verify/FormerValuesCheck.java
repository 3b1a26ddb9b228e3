package restate.command.verify;

import java.util.ArrayList;
import java.util.List;
import restate.extension.Extensions;
import restate.input.archive.RejectStore;
import restate.input.privacy.FormerValues;
import restate.input.privacy.TablePrivacy;
import restate.ledger.Ledger;
import restate.table.HiveTable;
import restate.table.ReplacedFiles;
import restate.table.Workspace;

/** Looks for clear values of masked or ignored fields in what belongs to no current version. */
final class FormerValuesCheck {
  private FormerValuesCheck() {}

  static List<String> faults(
      Workspace workspace, Ledger ledger, HiveTable table, Extensions extensions) {
    List<String> faults = new ArrayList<>();
    RejectStore rejects = RejectStore.readOnly(workspace.state());
    if (ledger.binding().isPresent()
        && !TablePrivacy.exposedRefusals(ledger, workspace.settings(), rejects).isEmpty()) {
      faults.add("the sample of a refused period's rejects may have clear values");
    }
    FormerValues.of(ledger, workspace.settings())
        .map(
            values ->
                new ReplacedFiles(
                    workspace, ledger, table, values, extensions.ownTables(workspace, ledger)))
        .ifPresent(files -> faults.addAll(files.find()));
    return faults;
  }
}
