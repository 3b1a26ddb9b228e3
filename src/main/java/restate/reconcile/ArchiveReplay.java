package restate.reconcile;

import java.util.Optional;
import restate.archive.Archive;
import restate.archive.PeriodRequest;
import restate.archive.RejectStore;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.RowShape;
import restate.read.PeriodReader;
import restate.read.redelivery.SampleStore;
import restate.read.unique.KeyStore;
import restate.report.Progress;
import restate.storage.ChecksumDelegate;
import restate.storage.Location;
import restate.storage.TableFolders;
import restate.table.EventTable;

/** Reads archived files again in this process, and changes nothing in the state folder. */
public final class ArchiveReplay implements AutoCloseable {
  private final PeriodReader.Stores stores;
  private final PeriodReader reader;

  /**
   * Gives rows of this shape, with their duplicates left out as this ledger has them.
   *
   * @param sums the checksums that this run has already
   */
  public ArchiveReplay(
      EventTable table, Ledger ledger, RowShape shape, Progress progress, ChecksumDelegate sums) {
    TableFolders folders = table.definition().access().folders();
    Location state = folders.state();
    Archive archive = Archive.readOnly(state, sums);
    this.stores =
        new PeriodReader.Stores(
            archive,
            folders::landing,
            RejectStore.readOnly(state),
            KeyStore.readOnly(state),
            SampleStore.readOnly(archive),
            Optional.empty());
    this.reader =
        new PeriodReader(folders.settings(), progress, () -> shape, stores, ledger, warning -> {});
    reader.deduplicator().findLostKeysIn(new TableKeys(table));
  }

  public PeriodReader reader() {
    return reader;
  }

  /** Returns the request that gives a version's rows again, or throws a {@link Refusal}. */
  public PeriodRequest requestOf(Version version) {
    return PeriodRequest.replay(version, version.kind(), stores.archive(), stores.landing().get());
  }

  @Override
  public void close() {
    reader.deduplicator().forgetStaged();
    stores.keys().close();
  }
}
