package restate.command.verify;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import restate.archive.RejectStore;
import restate.archive.privacy.FormerValues;
import restate.archive.privacy.TablePrivacy;
import restate.config.TableSettings;
import restate.error.Wording;
import restate.extension.Discrepancy;
import restate.extension.Purgeable;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.model.FormerVersions;
import restate.model.TableName;
import restate.table.EventTable;

/** Looks for clear values of masked or ignored fields in what belongs to no current version. */
final class FormerValuesCheck {
  private FormerValuesCheck() {}

  /** Passes each finding on, with the name of its check. */
  static void find(
      TableContext context,
      Ledger ledger,
      EventTable table,
      BiConsumer<String, Discrepancy> found) {
    Consumer<String> own =
        fault ->
            found.accept(
                Wording.label(VerifyResult.Check.PRIVACY), Discrepancy.of(fault, Purgeable.REMEDY));
    TableSettings settings = context.settings();
    RejectStore rejects = RejectStore.readOnly(context.folders().state());
    if (ledger.binding().isPresent()
        && !TablePrivacy.exposedRefusals(ledger, settings, rejects).isEmpty()) {
      own.accept("the sample of a refused period's rejects may have clear values");
    }
    FormerVersions versions = FormerValues.findVersions(ledger, settings).orElse(null);
    if (versions == null) {
      return;
    }
    List<TableName> derived = context.extensions().ownTables(settings, ledger);
    table.oldFiles().findReplaced(versions, derived).forEach(own);
    FormerValues values = FormerValues.of(versions).orElse(null);
    if (values == null) {
      return;
    }
    for (Purgeable copy : context.extensions().in(Purgeable.class)) {
      copy.findClear(context, ledger, table, values).forEach(one -> found.accept(copy.name(), one));
    }
  }
}
