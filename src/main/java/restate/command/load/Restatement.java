package restate.command.load;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.commit.Run;
import restate.commit.replace.FileSelector;
import restate.error.Refusal;
import restate.extension.RunContext;
import restate.ledger.SettingsHistory;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.read.unique.Deduplicator;

/**
 * Replaces the periods whose duplicates have changed with another period. Every command that
 * changes the table ends with this, so one that was interrupted is finished by the next.
 */
public final class Restatement implements FileSelector {
  private final Run run;
  private final PeriodFiles files;
  private final Deduplicator deduplicator;
  private final Set<PeriodId> refused = new HashSet<>();

  private Restatement(Run run, PeriodFiles files, Deduplicator deduplicator) {
    this.run = run;
    this.files = files;
    this.deduplicator = deduplicator;
  }

  public static void perform(RunContext context) {
    Run run = context.run();
    Restatement restatement =
        new Restatement(run, context.files(), context.reader().deduplicator());
    // A run that gets the lock between two batches may leave more to check.
    for (long length = -1; run.ledger().length() != length; ) {
      length = run.ledger().length();
      List<PeriodId> periods =
          run.ledger().settings().unchecked().stream().filter(restatement::mayTry).toList();
      context.replacer().replace(periods, restatement);
    }
  }

  @Override
  public Optional<PeriodRequest> selectAndArchive(PeriodId period) {
    if (!run.ledger().settings().unchecked().contains(period)
        || !run.ledger().period(period).unfinished().isEmpty()) {
      return Optional.empty();
    }
    Version current = run.ledger().period(period).current().orElse(null);
    if (current == null || deduplicator.isUpToDate(current)) {
      run.record(SettingsHistory.checked(period));
      return Optional.empty();
    }
    if (files.archive().hasExpired(current, run.ledger().cutoffs())) {
      // Nothing but the files can mend it, so this run fails and later ones do not.
      Refusal expired =
          new Refusal(
              "Its duplicates have changed with another period, but its files have expired.\nIf you have them: restate reprocess --process-time "
                  + period
                  + " --from DIR");
      run.report().refused(period.digits(), run.ledger().rows(period), expired);
      run.record(SettingsHistory.checked(period));
      return Optional.empty();
    }
    return Optional.of(files.replay(current, Version.Kind.RESTATEMENT));
  }

  /** A period whose new files were refused is still restated, from the files that it has. */
  private boolean mayTry(PeriodId period) {
    return !run.report().hasFailed(period) && !refused.contains(period);
  }

  @Override
  public void refused(PeriodId period, Refusal refusal) {
    refused.add(period);
  }
}
