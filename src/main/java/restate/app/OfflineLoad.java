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
  static void perform(TableContext table) {
    Ledger ledger = table.ledgers().open();
    ReadSpec readSpec = table.settings().readSpec(table.settings().columns());
    RowShape shape =
        new RowShape(readSpec.columns(), readSpec.eventTime(), Grain.HOUR, StorageLimits.of(null));
    Landing landing = table.landing().scan(ledger);
    PeriodId period = landing.periods().iterator().next();
    LandingFile file = landing.files(period).get(0);
    Archive.ArchivedFile copy =
        requireNonNull(
            new Archive(table.folders().state(), RemoteChecksums.NONE, FencedDeleter.UNLOCKED)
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
    staging.writeTo(table.folders().staging());
    Version version =
        new PeriodReader(
                table.settings(),
                table.progress(),
                () -> shape,
                PeriodReader.Stores.readOnly(
                    table.folders().state(), table.folders()::landing, Optional.empty()),
                ledger,
                warning -> {})
            .read(request, 1, staging, any -> {});
    Instant now = table.clock().instant();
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
