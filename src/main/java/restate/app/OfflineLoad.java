package restate.app;

import static java.util.Objects.requireNonNull;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.archive.landing.Landing;
import restate.archive.landing.LandingFile;
import restate.config.ReplaceMode;
import restate.datafile.staging.StagingFiles;
import restate.extension.TableContext;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.RunStamp;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.model.StorageLimits;
import restate.read.PeriodReader;
import restate.report.PeriodResult;
import restate.storage.FencedDeleter;
import restate.storage.RemoteChecksums;
import restate.table.hive.client.DriverClasses;

/**
 * A load that runs without Hive. Use it only on a scratch folder, because it commits rows that are
 * in no table.
 */
final class OfflineLoad {
  private OfflineLoad() {}

  /** Takes one landing file through the archive, staging, the ledger and a checkpoint. */
  static void perform(TableContext workspace) {
    Ledger ledger = workspace.ledgers().open();
    ReadSpec readSpec = workspace.settings().readSpec(workspace.settings().columns());
    RowShape shape =
        new RowShape(readSpec.columns(), readSpec.eventTime(), Grain.HOUR, StorageLimits.of(null));
    Landing landing = workspace.landing().scan(ledger);
    PeriodId period = landing.periods().iterator().next();
    LandingFile file = landing.files(period).get(0);
    Archive.ArchivedFile copy =
        requireNonNull(
            new Archive(workspace.folders().state(), RemoteChecksums.NONE, FencedDeleter.UNLOCKED)
                .take(period, List.of(file), () -> {})
                .get(file));
    PeriodRequest.Input input =
        new PeriodRequest.Input(file.name(), copy, true, readSpec, PeriodResult.Source.LANDING);
    List<FileFingerprint> taken = List.of(file.fingerprint(copy.sha256()));
    PeriodRequest request =
        new PeriodRequest(
            period,
            Version.Kind.LOAD,
            null,
            ReplaceMode.DROP,
            List.of(input),
            null,
            taken,
            List.of());
    StagingFiles staging = new StagingFiles(shape, 1, Optional.empty());
    staging.writeTo(workspace.folders().staging());
    Version version =
        new PeriodReader(
                workspace.settings(),
                workspace.progress(),
                () -> shape,
                PeriodReader.Stores.readOnly(
                    workspace.folders().state(), workspace.folders()::landing, Optional.empty()),
                ledger,
                warning -> {})
            .read(request, 1, staging, any -> {});
    Instant now = workspace.clock().instant();
    List<PeriodChange> changes =
        List.of(new PeriodChange(version, ReplaceMode.DROP, taken, List.of()));
    for (int run = 1; run <= 30; run++) {
      ledger.append(new Entry.Intent(new RunStamp(run, "load", now, "", null), "" + run, changes));
      ledger.append(new Entry.Commit("" + run, now));
      ledger.writeCheckpointIfDue();
    }
    DriverClasses.loadAll();
  }
}
