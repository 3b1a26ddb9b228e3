package restate.extension.mirror;

import com.google.common.collect.Lists;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import restate.archive.ErasedFileName;
import restate.archive.door.PeriodFiles;
import restate.archive.erasure.SubsetWriter;
import restate.commit.Run;
import restate.error.Refusal;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.storage.Location;

/** Takes the records that the mirror drops out of the files that it had before it dropped them. */
record SubsetArchive(Run run, PeriodFiles files, SubsetWriter writer) {

  /**
   * Cleans what may predate a rule. Returns false if a period was refused.
   *
   * @param known the periods that the mirror had before this load
   */
  boolean clean(MirrorPlan plan, List<PeriodId> known) {
    if (writer.rules().isEmpty() || run.report().isDryRun()) {
      return true;
    }
    boolean clean = true;
    for (PeriodId period :
        plan.hasOtherSubset()
            ? known
            : plan.replacedSinceLastLoad().stream().filter(this::predatesRules).toList()) {
      clean &= clean(period);
    }
    return clean;
  }

  /** Returns true if some version of the period was read without one of the rules. */
  private boolean predatesRules(PeriodId period) {
    return run.ledger().period(period).versions().stream()
        .anyMatch(made -> !hasRules(made.version()));
  }

  /** A period that is still behind needs its files as they are. Returns false on a refusal. */
  private boolean clean(PeriodId period) {
    PeriodHistory history = run.ledger().period(period);
    if (!history.unfinished().isEmpty()
        || history.beforeErasures().filter(this::hasRules).isEmpty()) {
      return true;
    }
    try {
      Set<String> seen = new HashSet<>();
      for (PeriodHistory.Committed made : Lists.reverse(history.versions())) {
        for (Version.SourceFile file : made.version().files()) {
          if (file.records() > 0 && seen.add(file.sha256()) && mayHaveMore(period, file)) {
            writer.write(period, files.recorded(made.version(), file));
          }
        }
      }
    } catch (Refusal refusal) {
      run.report().refused(period.digits(), run.ledger().rows(period), refusal);
      return false;
    }
    files.rejects().deleteOthers(period, history.current().map(Version::rejects).orElse(null));
    return true;
  }

  private boolean mayHaveMore(PeriodId period, Version.SourceFile file) {
    Location copy = files.archive().find(period, file.sha256());
    return files.archive().holds(period, file.sha256())
        && !ErasedFileName.readNotes(copy).droppedBy().containsAll(writer.rules());
  }

  private boolean hasRules(Version version) {
    return version.readSpecs().stream()
        .allMatch(spec -> spec.shaping().drop().containsAll(writer.rules()));
  }
}
