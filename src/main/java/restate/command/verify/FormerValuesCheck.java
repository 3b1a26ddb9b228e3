package restate.command.verify;

import java.util.ArrayList;
import java.util.List;
import restate.archive.RejectStore;
import restate.archive.privacy.FormerValues;
import restate.archive.privacy.TablePrivacy;
import restate.extension.Extensions;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.table.EventTable;

/** Looks for clear values of masked or ignored fields in what belongs to no current version. */
final class FormerValuesCheck {
  private FormerValuesCheck() {}

  static List<String> faults(
      TableContext workspace, Ledger ledger, EventTable table, Extensions extensions) {
    List<String> faults = new ArrayList<>();
    RejectStore rejects = RejectStore.readOnly(workspace.folders().state());
    if (ledger.binding().isPresent()
        && !TablePrivacy.exposedRefusals(ledger, workspace.settings(), rejects).isEmpty()) {
      faults.add("the sample of a refused period's rejects may have clear values");
    }
    FormerValues.of(ledger, workspace.settings())
        .map(
            values ->
                table
                    .oldFiles()
                    .findReplaced(values.periods(), extensions.ownTables(workspace, ledger)))
        .ifPresent(faults::addAll);
    return faults;
  }
}
