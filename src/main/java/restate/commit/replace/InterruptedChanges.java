package restate.commit.replace;

import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.report.RunReport;

/** The selector for recovery, which repeats exactly each period's last unfinished intent. */
record InterruptedChanges(Ledger ledger, PeriodFiles files, RunReport report)
    implements FileSelector {
  private static final Logger LOG = LoggerFactory.getLogger(InterruptedChanges.class);

  @Override
  public Optional<PeriodRequest> selectAndArchive(PeriodId period) {
    return ledger
        .period(period)
        .lastUnfinished()
        .map(
            change -> {
              LOG.info(
                  "{} an interrupted change to {}.",
                  report.isDryRun() ? "Would finish" : "Finishing",
                  period);
              Version version = change.version();
              return new PeriodRequest(
                  period,
                  version.kind(),
                  version.restores(),
                  change.replace(),
                  files.recorded(version),
                  version,
                  change.taken(),
                  change.forgotten());
            });
  }
}
