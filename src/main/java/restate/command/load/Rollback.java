package restate.command.load;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.commit.Run;
import restate.commit.replace.FileSelector;
import restate.commit.replace.PeriodReplacer;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.extension.RunSpec;
import restate.ledger.Ledger;
import restate.ledger.OpenRollbacks;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.PeriodId;

/** Restores an earlier version of a period from the archive, with that version's settings. */
public final class Rollback implements FileSelector {
  public static final RunSpec SPEC = RunSpec.loading("rollback");

  private final Ledger ledger;
  private final PeriodFiles files;
  private final Optional<Integer> wanted;

  private Rollback(Ledger ledger, PeriodFiles files, Optional<Integer> wanted) {
    this.ledger = ledger;
    this.files = files;
    this.wanted = wanted;
  }

  public static void perform(RunContext context, PeriodId period, Optional<Integer> toVersion) {
    Run run = context.run();
    PeriodReplacer replacer = context.replacer();
    Ledger ledger = run.ledger();
    boolean interrupted =
        ledger
            .period(period)
            .lastUnfinished()
            .map(change -> change.version().restores())
            .filter(restores -> toVersion.orElse(restores).equals(restores))
            .isPresent();
    // A ledger that was restored from a backup could wrongly find nothing to do.
    if (toVersion.isPresent() || ledger.openRollbacks().contains(period)) {
      run.table().definition().checkLedger();
    }
    replacer.finishInterrupted();
    // A rollback that did not exit 0 is only finished. Repeating it would go back two versions.
    if (!interrupted && toVersion.isEmpty() && ledger.openRollbacks().contains(period)) {
      confirm(run, period);
    } else if (!interrupted) {
      replacer.replace(List.of(period), new Rollback(ledger, context.files(), toVersion));
    }
    StandingRefusals.lift(run, context.files().rejects());
    run.whenSucceeded(
        () -> {
          if (ledger.openRollbacks().contains(period)) {
            run.record(OpenRollbacks.closing(period));
          }
        });
  }

  /** Reports a rollback whose rows are already in place. The end of the run does the rest. */
  private static void confirm(Run run, PeriodId period) {
    PeriodHistory history = run.ledger().period(period);
    Version current = history.lastOwnVersion().orElseThrow();
    if (current.kind() == Version.Kind.ROLLBACK) {
      run.report().confirmed(current, run.ledger().rows(period));
      run.report()
          .warn(
              "The last rollback of "
                  + period
                  + " did not exit 0, so this one finishes it: version "
                  + current.restores()
                  + " is back. Only a rollback after one that has exited 0 goes further.");
      return;
    }
    Refusal unclear =
        new Refusal(
            "Its last rollback went through without exiting 0, and a straggler has been loaded since, so this could be the same rollback again or one of the straggler.\nIf it is the same, nothing is left to do. Otherwise see restate history --process-time "
                + period
                + ", and name the version: restate rollback --process-time "
                + period
                + " --to-version N");
    run.report().refused(period.digits(), run.ledger().rows(period), unclear);
  }

  @Override
  public Optional<PeriodRequest> selectAndArchive(PeriodId period) {
    PeriodHistory history = ledger.period(period);
    boolean whole = history.unfinished().isEmpty();
    Version version =
        wanted.isPresent()
            ? history.version(wanted.get()).orElseThrow(() -> noSuchVersion(period, history))
            // If a change cannot be finished, go back to the version that it was replacing.
            : (whole ? history.beforePresentContents() : history.current())
                .orElseThrow(() -> nothingEarlier(period, history));
    Version current = history.lastOwnVersion().orElseThrow();
    if (whole
        && wanted.isPresent()
        && ((version.number() >= current.number() && keepsRecoveredRows(version, history))
            || Objects.equals(current.restores(), version.number()))) {
      return Optional.empty();
    }
    if (!version.canBeRebuilt()) {
      throw new Refusal(
          "Version "
              + version.number()
              + " was adopted, and the archive does not have the files that gave its rows."
              + "\nIf you have them: restate reprocess --process-time "
              + period
              + " --from DIR");
    }
    Stream<Version.SourceFile> outgoing =
        Stream.concat(Stream.of(current), history.unfinishedVersions())
            .flatMap(replaced -> replaced.files().stream())
            .filter(file -> version.files().stream().noneMatch(file::hasSameBytes));
    return Optional.of(
        new PeriodRequest(
            period,
            Version.Kind.ROLLBACK,
            version.number(),
            files.settings().replace(),
            files.recorded(version),
            version,
            files.stillInLanding(outgoing),
            List.of()));
  }

  /** A restatement or an erasure may have replaced rows that were put in by hand. */
  private static boolean keepsRecoveredRows(Version version, PeriodHistory history) {
    return version.file(Version.RECOVERED_ROWS).isEmpty()
        || history.currentFile(Version.RECOVERED_ROWS).isPresent();
  }

  private Failure noSuchVersion(PeriodId period, PeriodHistory history) {
    return new Failure(
        ErrorCode.USAGE,
        String.format(
            Locale.ROOT,
            "Period %s has %s, and no version %d. See them: restate history --process-time %s",
            period,
            Wording.count(history.versions().size(), "version"),
            wanted.orElseThrow(),
            period));
  }

  private static Refusal nothingEarlier(PeriodId period, PeriodHistory history) {
    return new Refusal(
        history.versions().isEmpty()
            ? "It has never been loaded. See the periods: restate status"
            : "Its contents replaced no earlier version.\nTo take its rows out: restate reprocess"
                + " --process-time "
                + period
                + " --empty");
  }
}
