package restate.read;

import static java.util.Objects.requireNonNull;

import java.util.Optional;
import java.util.function.Consumer;
import restate.archive.PeriodRequest;
import restate.archive.privacy.TablePrivacy;
import restate.config.TableSettings;
import restate.datafile.staging.StagingFiles;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.read.redelivery.PeriodSamples;
import restate.read.unique.Deduplicator;

/**
 * Reads only the files that a request adds to its period. The version is the one that {@link
 * PeriodReader#read} would give for all of them.
 */
public final class StragglerReader {
  private final PeriodReader reader;
  private final TableSettings settings;
  private final PeriodReader.Stores stores;
  private final Ledger ledger;

  StragglerReader(
      PeriodReader reader, TableSettings settings, PeriodReader.Stores stores, Ledger ledger) {
    this.reader = reader;
    this.settings = settings;
    this.stores = stores;
    this.ledger = ledger;
  }

  /** Returns false if the ledger alone shows that the period's rows must be written again. */
  public boolean mayKeepRows(PeriodRequest request) {
    Version basis = request.basis();
    return basis != null
        && request.onlyAddsFiles()
        && basis.kind() != Version.Kind.ADOPT
        && basis.canBeRebuilt()
        && basis.file(Version.RECOVERED_ROWS).isEmpty()
        && ledger.period(request.period()).unfinished().isEmpty()
        && ledger.maintenance().unfinishedWork().isEmpty()
        && TablePrivacy.of(ledger, settings).isObeyedBy(basis);
  }

  /**
   * Stages the rows of the added files, for a request that {@link #mayKeepRows}, and returns the
   * period's version. Returns empty, and leaves nothing staged, if the whole period must be read
   * after all. After a {@link Refusal}, the staged files must not be used.
   */
  public Optional<Version> read(
      PeriodRequest request, int number, StagingFiles staging, Consumer<Version> approval) {
    PeriodSamples samples = new PeriodSamples(request, settings, true);
    Version basis = requireNonNull(request.basis());
    Optional<Version> kept =
        restore(basis, samples) ? Optional.of(basis) : readAgain(basis, samples);
    if (kept.isEmpty()) {
      return Optional.empty();
    }
    PeriodRequest addition = request.keeping(kept.get(), kept.get().files());
    try (Deduplicator.Found found = reader.deduplicator().findAdded(addition).orElse(null)) {
      return found == null
          ? Optional.empty()
          : reader.stage(
              new PeriodReader.Pass(addition, found, samples, true),
              number,
              staging,
              this::isWithinEventHours,
              approval);
    }
  }

  /** Takes the stored samples, and returns true if the files would give the version as it is. */
  private boolean restore(Version basis, PeriodSamples samples) {
    PeriodId period = basis.processTime();
    String rejects = basis.rejects();
    // A schema that has been added since can turn a reject into a row.
    boolean rejectsStand =
        rejects == null
            || (stores.rejects().holds(period, rejects)
                && basis.readSpecs().stream().allMatch(spec -> spec.read().schemas() == null));
    return rejectsStand && samples.restore(basis, reader.rules(period), stores.samples());
  }

  /**
   * Reads the version's files from the archive, for their samples and for their counts under the
   * table's present columns. Returns empty if they no longer give the rows that the table has.
   */
  private Optional<Version> readAgain(Version basis, PeriodSamples samples) {
    PeriodRequest replay =
        PeriodRequest.replay(basis, basis.kind(), stores.archive(), stores.landing().get());
    if (replay.inputs().stream().anyMatch(input -> input.recordsLostSince() > 0)) {
      return Optional.empty();
    }
    try (Deduplicator.Found found = reader.deduplicator().find(replay)) {
      return reader.stage(
          new PeriodReader.Pass(replay, found, samples, true),
          basis.number(),
          StagingFiles.nowhere(reader.rules(basis.processTime()).shape()),
          again -> hasSameRows(basis, again),
          again -> {});
    }
  }

  private static boolean hasSameRows(Version basis, Version again) {
    return again.hours().equals(basis.hours())
        && again.rejected() == basis.rejected()
        && again.dropped() == basis.dropped()
        && again.hasSameDuplicates(basis);
  }

  /** The refusal for too many hours names rows of any file, so it takes a read of them all. */
  private boolean isWithinEventHours(Version next) {
    return next.hours().size() <= settings.source().maxEventHours();
  }
}
