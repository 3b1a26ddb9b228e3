package restate.command;

import restate.archive.RejectStore;
import restate.archive.privacy.TablePrivacy;
import restate.commit.Run;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PrivacyHistory;
import restate.model.PrivacyRules;
import restate.rows.mask.Concealer;

/**
 * Makes masks and ignored fields the table's own, so that other settings cannot switch them off.
 */
final class PrivacyGuard {
  private PrivacyGuard() {}

  /** Records the settings' rules. Unless it is forced, it fails if they lack one of the table's. */
  static void checkAndRecord(Run run, RejectStore rejects, boolean forced) {
    TableSettings settings = run.settings();
    Ledger ledger = run.ledger();
    ledger.settings().addedColumns().checkMasks(settings.mapping(), settings.shaping().rules());
    // The next load writes the sample of a refusal again, under today's rules.
    TablePrivacy.exposedRefusals(ledger, settings, rejects).stream()
        .filter(period -> !run.report().hasProblem(period))
        .forEach(rejects::deleteRefused);
    PrivacyRules wanted = TablePrivacy.configured(settings);
    PrivacyRules lacking = new Concealer(PrivacyHistory.of(ledger).rules()).missingFrom(wanted);
    if (lacking.equals(PrivacyRules.NONE)) {
      // A first run leaves no ledger behind unless it has loaded something.
      if (ledger.binding().isPresent() && !PrivacyHistory.isRecorded(ledger, wanted)) {
        run.record(TablePrivacy.changedTo(wanted, ledger));
      }
      return;
    }
    String names = Wording.printable(String.join(", ", lacking.names()));
    if (!forced) {
      throw new Failure(
          ErrorCode.CONFIG,
          "These settings lack what the table has: "
              + names
              + ". Nothing was changed.\nUse the table's configuration, or put that back into this one.\nTo store such values in the clear from now on: restate load --force --reason TEXT");
    }
    run.table().definition().checkLedger();
    run.record(
        new Entry.Privacy(run.stamp(), wanted, TablePrivacy.changedTo(wanted, ledger).unpurged()));
    run.report().note("The table no longer has " + names + ".");
  }
}
