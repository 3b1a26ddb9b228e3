package restate.extension.mirror;

import com.google.common.collect.Lists;
import java.util.Optional;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.model.Column;
import restate.model.ReadSpec;
import restate.table.Workspace;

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
    primary.latestReadSpec().ifPresent(theirs -> check(own, theirs));
  }

  /** Returns true if new files would be read otherwise than the mirror's newest period was. */
  static boolean readsDifferently(Workspace workspace, Ledger ledger) {
    Optional<PeriodSummary> newest =
        Lists.reverse(ledger.summaries()).stream()
            .filter(PeriodSummary::canBeReadAgain)
            .findFirst();
    return workspace
        .offlineReadSpec(ledger)
        .flatMap(
            present ->
                newest.filter(
                    ledger.settings().isStale(present, workspace.settings().shaping().unique())))
        .isPresent();
  }

  private static void check(TableSettings own, ReadSpec theirs) {
    for (String masked : own.shaping().rules().masked()) {
      if (!theirs.shaping().masked().contains(masked) && theirs.names().contains(masked)) {
        throw misfit(
            "The primary does not mask "
                + Wording.printable(masked)
                + ", and a mirror reads files as its primary did.\nMask the column there, and then: restate reprocess --all");
      }
    }
    for (Column column : theirs.columns()) {
      boolean fits =
          own.columns().stream()
              .filter(mine -> mine.name().equals(column.name()))
              .anyMatch(
                  mine ->
                      mine.equals(column)
                          || mine.name().equals(theirs.eventTime())
                          || column.type().widensTo(mine.type())
                          || column.type().growsTo(mine.type()));
      if (!fits) {
        throw misfit(
            "The primary has the column "
                + Wording.printable(column.toString())
                + ", and the mirror does not.\nPut it in columns, or leave columns out to have the primary's.");
      }
    }
  }

  private static Failure misfit(String message) {
    return new Failure(ErrorCode.CONFIG, message);
  }
}
