package restate.extension.mirror;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import restate.archive.privacy.TablePrivacy;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.PresentSettings;
import restate.ledger.PrivacyHistory;
import restate.ledger.Version;
import restate.model.Column;
import restate.model.DropRule;
import restate.model.PrivacyRules;
import restate.model.ReadSpec;
import restate.rows.mask.Concealer;

/**
 * Checks that a mirror's own configuration asks for nothing that its primary's files cannot give.
 */
final class MirrorFit {
  private MirrorFit() {}

  static void check(TableSettings own, Primary primary) {
    Entry.Bound bound = primary.ledger().binding().orElseThrow();
    if (own.grain().filter(grain -> grain != bound.grain()).isPresent()
        || !own.source().period().equals(bound.period())) {
      throw misfit(
          "The primary has grain: "
              + bound.grain()
              + " and source.period: "
              + bound.period()
              + ", and a mirror must have the same.");
    }
    checkPrivacy(own, primary);
    primary.latestReadSpec().ifPresent(theirs -> checkColumns(own, theirs));
    primary.latestReadSpec().ifPresent(theirs -> checkDropRules(own, theirs));
  }

  /**
   * A mirror's configuration need not name the primary's {@code unique}. Once it is promoted, its
   * first load would then store duplicates.
   */
  static void checkFirstLoad(TableSettings own, Ledger ledger) {
    Optional<Version> last =
        newest(ledger).flatMap(one -> ledger.period(one.processTime()).current());
    if (own.shaping().unique().isEmpty() && last.flatMap(Version::uniqueKey).isPresent()) {
      List<String> lost = new ArrayList<>(lostRules(own, ledger));
      lost.add("unique");
      throw misfit(
          "This configuration lacks what the former primary had: "
              + Wording.printable(String.join(", ", lost))
              + ". Nothing was changed.\nCopy that primary's columns, source and unique into it. You can change them after the first load.");
    }
  }

  /** Fails if a promoted mirror's first load would read files otherwise than its primary did. */
  static void checkReadsAlike(TableSettings own, Ledger ledger) {
    // A lost mask has a refusal of its own, which says what --force would do.
    if (lostRules(own, ledger).isEmpty() && readsDifferently(own, ledger)) {
      throw misfit(
          "This configuration reads files otherwise than the newest period was read while the table was a mirror. Nothing was changed.\nCopy the former primary's columns, source and unique into it. If the difference is meant: restate load --force --reason TEXT");
    }
  }

  private static List<String> lostRules(TableSettings own, Ledger ledger) {
    return new Concealer(PrivacyHistory.of(ledger).rules())
        .missingFrom(TablePrivacy.configured(own))
        .names();
  }

  private static boolean readsDifferently(TableSettings own, Ledger ledger) {
    return new PresentSettings(own, ledger)
        .offlineReadSpec()
        .flatMap(
            present ->
                newest(ledger).filter(ledger.settings().isStale(present, own.shaping().unique())))
        .isPresent();
  }

  /** Returns the period that shows how the table's files are read at present. */
  private static Optional<PeriodSummary> newest(Ledger ledger) {
    return Lists.reverse(ledger.summaries()).stream()
        .filter(PeriodSummary::canBeReadAgain)
        .findFirst();
  }

  private static void checkPrivacy(TableSettings own, Primary primary) {
    PrivacyRules extra =
        new Concealer(TablePrivacy.configured(own)).missingFrom(primary.privacyRules());
    if (!extra.equals(PrivacyRules.NONE)) {
      throw misfit(
          "The primary does not "
              + Wording.printable(
                  extra.masked().isEmpty()
                      ? "ignore " + String.join(", ", extra.ignored())
                      : "mask " + String.join(", ", extra.masked().keySet()))
              + ", and a mirror reads files as its primary did.\nTake that out of this configuration. Or add it to the primary's, and run this there: restate reprocess --stale");
    }
  }

  private static void checkColumns(TableSettings own, ReadSpec theirs) {
    for (Column column : theirs.storedColumns()) {
      boolean fits =
          own.columns().stream()
              .filter(mine -> mine.name().equals(column.name()))
              .anyMatch(
                  mine ->
                      mine.name().equals(theirs.eventTime()) || column.type().fitsIn(mine.type()));
      if (!fits) {
        throw misfit(
            "The primary has the column "
                + Wording.printable(column.toString())
                + ", and the mirror does not.\nPut it in columns, or leave columns out to have the primary's.");
      }
    }
  }

  private static void checkDropRules(TableSettings own, ReadSpec theirs) {
    for (DropRule rule : own.shaping().rules().fieldRules()) {
      Optional<String> fault = theirs.mapping().whyNotAField(rule.field());
      if (fault.isPresent()) {
        throw misfit(Wording.printable(fault.get()));
      }
    }
  }

  private static Failure misfit(String message) {
    return new Failure(ErrorCode.CONFIG, message);
  }
}
