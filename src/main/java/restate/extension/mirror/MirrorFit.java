package restate.extension.mirror;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Version;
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
    lastRead(primary.ledger()).ifPresent(theirs -> checkMasks(own, specOf(theirs)));
    primary.latestReadSpec().ifPresent(theirs -> checkColumns(own, theirs));
  }

  /**
   * A mirror's configuration need not name the primary's masks and key. Once it is promoted, its
   * first load would then store clear values and duplicates.
   */
  static void checkFirstLoad(TableSettings own, Ledger ledger) {
    Version last = lastRead(ledger).orElse(null);
    if (last == null) {
      return;
    }
    List<String> lost = new ArrayList<>();
    specOf(last).shaping().masked().stream()
        .filter(column -> !own.shaping().rules().masked().contains(column))
        .forEach(column -> lost.add("the mask of " + Wording.printable(column)));
    if (last.uniqueKey().isPresent() && own.shaping().unique().isEmpty()) {
      lost.add("unique");
    }
    if (!lost.isEmpty()) {
      throw misfit(
          "This configuration lacks what the former primary had: "
              + String.join(", ", lost)
              + ". Nothing was changed.\nCopy that primary's columns, source and unique into it. You can change them after the first load.");
    }
  }

  /** Returns true if new files would be read otherwise than the mirror's newest period was. */
  static boolean readsDifferently(Workspace workspace, Ledger ledger) {
    return workspace
        .offlineReadSpec(ledger)
        .flatMap(
            present ->
                newest(ledger)
                    .filter(
                        ledger
                            .settings()
                            .isStale(present, workspace.settings().shaping().unique())))
        .isPresent();
  }

  /** Returns the newest period's version, which shows how the table's files are read at present. */
  private static Optional<Version> lastRead(Ledger ledger) {
    return newest(ledger).flatMap(period -> ledger.period(period.processTime()).current());
  }

  private static Optional<PeriodSummary> newest(Ledger ledger) {
    return Lists.reverse(ledger.summaries()).stream()
        .filter(PeriodSummary::canBeReadAgain)
        .findFirst();
  }

  private static ReadSpec specOf(Version version) {
    return version.readSpecOf(
        Lists.reverse(version.files()).stream()
            .filter(file -> !file.name().equals(Version.RECOVERED_ROWS))
            .findFirst()
            .orElseThrow());
  }

  private static void checkMasks(TableSettings own, ReadSpec theirs) {
    for (String masked : own.shaping().rules().masked()) {
      if (!theirs.shaping().masked().contains(masked) && theirs.names().contains(masked)) {
        throw misfit(
            "The primary does not mask "
                + Wording.printable(masked)
                + ", and a mirror reads files as its primary did.\nMask the column there, and then: restate reprocess --all");
      }
    }
  }

  private static void checkColumns(TableSettings own, ReadSpec theirs) {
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
