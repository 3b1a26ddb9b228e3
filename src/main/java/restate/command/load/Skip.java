package restate.command.load;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import restate.archive.door.PeriodFiles;
import restate.archive.landing.LandingFile;
import restate.archive.landing.LandingScanner;
import restate.commit.Run;
import restate.config.Address;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RunContext;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodHistory;
import restate.model.PeriodId;

/** Skips a landing file's content for good. Different content under that name is still loaded. */
public final class Skip {
  private Skip() {}

  /** Skips the file at the first of the candidate addresses that exists. */
  public static void perform(RunContext context, List<Address> candidates, String reason) {
    Run run = context.run();
    LandingScanner scanner = context.tableContext().landing();
    PeriodFiles files = context.files();
    LandingFile file =
        new NamedFiles(run.folders(), run.ledger())
            .inLanding(scanner.scan(run.ledger()), candidates);
    context.replacer().finishInterrupted();
    Optional<String> sha256 =
        LandingFile.unlessUnreadable(
            () -> Optional.of(file.checksum().orElseThrow(() -> changing(file))),
            unreadable -> Optional.empty());
    String sum = sha256.orElseGet(file::unreadSum);
    if (!run.ledger().files().skipped(file.name()).contains(sum)) {
      if (sha256.isPresent()) {
        checkNotInTable(run.ledger(), file);
        if (files.setAside(file).filter(copy -> copy.sha256().equals(sum)).isEmpty()) {
          throw changing(file);
        }
      } else {
        run.report()
            .warn(
                Wording.printable(file.name())
                    + " cannot be read, so the archive has no copy of it. It is passed over until its size or time changes.");
      }
      run.record(new Entry.Skip(run.stamp(), file.fingerprint(sum), reason));
      run.report().skipped(file.fingerprint(sum));
    }
    scanner.scan(run.ledger()).periodOf(file.name()).ifPresent(files.rejects()::deleteRefused);
    StandingRefusals.lift(run, files.rejects());
  }

  private static void checkNotInTable(Ledger ledger, LandingFile found) {
    String name = found.name();
    for (PeriodId period : ledger.periods(Optional.empty())) {
      PeriodHistory history = ledger.period(period);
      if (Stream.concat(history.current().stream(), history.unfinishedVersions())
          .flatMap(version -> version.file(name).stream())
          .anyMatch(file -> found.matches(file.sha256()))) {
        throw new Failure(
            ErrorCode.USAGE,
            Wording.printable(name)
                + " is loaded, and skip takes no rows out.\nPut the period's other files in a folder, then: restate reprocess --process-time "
                + period
                + " --from DIR --missing drop (or --empty, if it has no others)");
      }
    }
  }

  private static Failure changing(LandingFile file) {
    return new Failure(
        ErrorCode.INPUT_REFUSED,
        Wording.printable(file.name()) + " is still being written. Try again when it is complete.");
  }
}
