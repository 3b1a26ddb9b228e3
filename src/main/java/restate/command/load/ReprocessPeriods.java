package restate.command.load;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import restate.archive.landing.Landing;
import restate.archive.landing.StrayFiles;
import restate.commit.Run;
import restate.config.SourceSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.PresentSettings;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.model.ReadSpec;

/** Chooses the periods that a reprocess replaces. */
record ReprocessPeriods(Run run, TableContext workspace) {
  /** A range passes over the periods of which nothing is known. A single period is always tried. */
  List<PeriodId> inRange(
      Reprocess.Request request, Optional<Landing> folder, Predicate<PeriodId> hasFiles) {
    PeriodRange range = request.range();
    SourceSettings source = workspace.settings().source();
    if (range.isSingle()) {
      return List.of(range.first());
    }
    if (request.empty()) {
      return source.period().between(range.first(), range.last(), source.nameZone()).toList();
    }
    Set<PeriodId> known = new TreeSet<>();
    if (request.from().isEmpty()) {
      run.ledger().periods(Optional.of(range)).stream().filter(hasFiles).forEach(known::add);
    }
    folder.ifPresent(found -> known.addAll(found.periods()));
    known.removeIf(period -> !range.contains(period));
    if (known.isEmpty()) {
      return List.of(range.first());
    }
    List<PeriodId> without =
        source
            .period()
            .between(range.first(), range.last(), source.nameZone())
            .filter(period -> !known.contains(period))
            .toList();
    if (!without.isEmpty()) {
      run.report().warn("No files, so left as they are: " + Wording.some(without) + ".");
    }
    return List.copyOf(known);
  }

  /** Refuses a folder of corrections in which a file with rows belongs to no period. */
  static void refuseUnnamed(Landing folder, RunContext context) {
    List<String> unnamed =
        new StrayFiles(
                folder,
                context.run().ledger(),
                context.workspace().settings(),
                () -> Optional.of(context.files().readSpec().get()),
                Instant.MAX)
            .found().stream().map(found -> found.stray().file().name()).toList();
    if (!unnamed.isEmpty()) {
      throw new Failure(
          ErrorCode.INPUT_REFUSED,
          "No period was reprocessed, since "
              + folder.folder()
              + " has rows in files whose names give no period, or are temporary: "
              + Wording.some(unnamed)
              + ".\nRename them, or take them out of the folder.");
    }
  }

  /** Returns every period that can be read again, but for those that an earlier try has done. */
  List<PeriodId> all(ReadSpec present) {
    Ledger ledger = run.ledger();
    Optional<Long> after = ledger.settings().sweepAfter();
    Set<PeriodId> stale =
        Set.copyOf(new PresentSettings(workspace.settings(), ledger).stalePeriods(present));
    List<PeriodSummary> loaded =
        ledger.summaries().stream().filter(period -> !period.isWithdrawn()).toList();
    Predicate<PeriodSummary> readable =
        period -> period.canBeReadAgain() && ledger.cutoffs().keepsFilesOf(period.processTime());
    List<PeriodId> lost =
        loaded.stream().filter(readable.negate()).map(PeriodSummary::processTime).toList();
    if (!lost.isEmpty()) {
      run.report()
          .warn(
              "The archive does not have their files, so left as they are: "
                  + Wording.some(lost)
                  + ".");
    }
    List<PeriodId> periods =
        loaded.stream()
            .filter(readable)
            .filter(
                period ->
                    stale.contains(period.processTime())
                        || after.filter(first -> wasReprocessedAfter(period, first)).isEmpty())
            .map(PeriodSummary::processTime)
            .toList();
    if (after.isPresent()) {
      run.report()
          .note(
              "Going on where the last reprocess --all stopped: "
                  + Wording.count(loaded.size() - lost.size() - periods.size(), "period")
                  + " done already.");
    } else if (!periods.isEmpty()) {
      run.record(new Entry.SweepBegun(ledger.lastRun()));
    }
    run.whenSucceeded(
        () -> ledger.settings().sweepAfter().ifPresent(any -> run.record(Entry.SweepBegun.END)));
    return periods;
  }

  private boolean wasReprocessedAfter(PeriodSummary period, long first) {
    return period.run() > first
        && run.ledger().period(period.processTime()).versions().stream()
            .anyMatch(
                made ->
                    made.run().number() > first && made.version().kind() == Version.Kind.REPROCESS);
  }
}
