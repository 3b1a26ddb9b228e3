package restate.archive.door;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import restate.archive.Archive;
import restate.archive.ErasedFileName;
import restate.archive.PeriodRequest;
import restate.archive.RejectStore;
import restate.archive.erasure.ArchiveEraser;
import restate.archive.landing.LandingFile;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.report.PeriodResult;
import restate.report.Progress;
import restate.report.RunReport;
import restate.storage.Location;
import restate.storage.OpenFiles;

/**
 * Moves one run's files between landing and the archive.
 *
 * @param readSpec supplies the current read spec. Its first call connects to Hive.
 */
public record PeriodFiles(
    TableSettings settings,
    Supplier<Optional<Location>> landing,
    Archive archive,
    RejectStore rejects,
    ArchiveEraser eraser,
    Supplier<ReadSpec> readSpec,
    RunReport report,
    Progress progress) {
  /** Has the eraser see each recorded file that the archive takes from landing again. */
  public void guardRestoredFiles(Ledger ledger) {
    archive.restoreThrough((period, file) -> toReplay(ledger.period(period), period, file));
  }

  public void reportPending(LandingFile file) {
    report.pending(file.name(), file.waitingFor().orElse("it changed while it was read"));
  }

  public PeriodRequest.Input recorded(Version version, Version.SourceFile file) {
    return PeriodRequest.Input.recorded(version, file, archive, landing.get());
  }

  public List<PeriodRequest.Input> recorded(Version version) {
    return version.files().stream().map(file -> recorded(version, file)).toList();
  }

  /** Returns true if the archive or landing has the file's bytes. */
  public boolean isAtHand(PeriodId period, Version.SourceFile file) {
    return archive.holds(period, file.sha256()) || !stillInLanding(Stream.of(file)).isEmpty();
  }

  /**
   * Returns the files that are still in landing. A caller that removes them from a period records
   * them, so that the next load does not bring them back.
   */
  public List<FileFingerprint> stillInLanding(Stream<Version.SourceFile> wanted) {
    List<Version.SourceFile> files = wanted.toList();
    archive
        .remote()
        .prefetch(
            files.stream()
                .flatMap(file -> landing.get().stream().map(folder -> folder.child(file.name()))));
    return files.stream()
        .flatMap(
            file ->
                landing.get().flatMap(folder -> folder.child(file.name()).stat()).stream()
                    .filter(listed -> !listed.isFolder() && listed.size() == file.size())
                    .map(listed -> LandingFile.given(file.name(), listed))
                    .filter(found -> found.matches(file.sha256(), archive.remote()))
                    .map(found -> found.fingerprint(file.sha256())))
        .distinct()
        .toList();
  }

  /**
   * Copies landing files into the archive. A file that changes meanwhile is left out, and reported
   * as pending.
   */
  public Map<LandingFile, Archive.ArchivedFile> take(PeriodId period, List<LandingFile> files) {
    return take(period, files, toRead(period));
  }

  /** Archives a landing file that is not to be read, because a correction stands in for it. */
  public Optional<Archive.ArchivedFile> takeUnread(PeriodId period, LandingFile file) {
    return Optional.ofNullable(take(period, List.of(file), unread(period)).get(file));
  }

  /** Archives a skipped file, which is not to be loaded. */
  public Optional<Archive.ArchivedFile> setAside(LandingFile file) {
    checkStaysEncrypted(file);
    Location skipped = archive.folderOf(Archive.NO_PERIOD);
    return Optional.ofNullable(
        archive.copy(skipped, List.of(file), () -> {}, unread(Archive.NO_PERIOD)).get(file));
  }

  private Archive.Door toRead(PeriodId period) {
    return eraser.isInUse()
        ? (file, draft) -> eraser.admit(period, fresh(file, draft))
        : Archive.Door.OPEN;
  }

  private Archive.Door toReplay(PeriodHistory history, PeriodId period, Version.SourceFile file) {
    if (!eraser.isInUse()) {
      return Archive.Door.OPEN;
    }
    ReadSpec recorded =
        Stream.concat(
                history.unfinished().stream().map(PeriodChange::version),
                Lists.reverse(history.versions()).stream().map(PeriodHistory.Committed::version))
            .filter(version -> version.files().contains(file))
            .findFirst()
            .map(version -> version.readSpecOf(file))
            .orElseGet(readSpec);
    return (landed, draft) ->
        eraser.admit(
            period,
            new PeriodRequest.Input(
                file.name(), draft, file.inLanding(), recorded, PeriodResult.Source.ARCHIVE, file));
  }

  private Archive.Door unread(PeriodId period) {
    if (!eraser.isInUse()) {
      return Archive.Door.OPEN;
    }
    return (file, draft) -> {
      Optional<ArchiveEraser.Cleaned> cleaned = eraser.cleanUnread(period, fresh(file, draft));
      if (cleaned.isEmpty()) {
        report.warn(
            Wording.printable(file.name())
                + " cannot be searched for erased values, so the archive keeps no copy of it.");
      }
      return cleaned.map(ArchiveEraser.Cleaned::copy).orElse(draft);
    };
  }

  private PeriodRequest.Input fresh(LandingFile file, Archive.ArchivedFile copy) {
    return new PeriodRequest.Input(
        file.name(), copy, true, readSpec.get(), PeriodResult.Source.LANDING);
  }

  private Map<LandingFile, Archive.ArchivedFile> take(
      PeriodId period, List<LandingFile> files, Archive.Door door) {
    if (files.isEmpty()) {
      return Map.of();
    }
    checkStaysEncrypted(files.get(0));
    progress.step(Progress.Step.ARCHIVE, period.digits());
    // Connect during the copy: the two take about equally long, and neither uses all the cores.
    Map<LandingFile, Archive.ArchivedFile> taken =
        archive.copy(archive.folderOf(period), files, this::connect, door);
    files.stream().filter(file -> !taken.containsKey(file)).forEach(this::reportPending);
    return taken;
  }

  /** With {@code archive: move}, deletes committed files once their archived copies are checked. */
  public void deleteFromLanding(PeriodId period, List<FileFingerprint> committed) {
    if (!settings.source().move() || committed.isEmpty()) {
      return;
    }
    progress.step(Progress.Step.CLEAR_LANDING, period.digits());
    OpenFiles open = new OpenFiles();
    for (FileFingerprint file : committed) {
      landing
          .get()
          .flatMap(folder -> folder.child(file.name()).stat())
          .filter(listed -> archive.holds(period, file.sha256()))
          .filter(listed -> ErasedFileName.droppedFrom(archive.find(period, file.sha256())) == 0)
          .filter(listed -> !open.hasWriter(listed.location()))
          .filter(
              listed ->
                  LandingFile.given(file.name(), listed).matches(file.sha256(), archive.remote()))
          .ifPresent(listed -> listed.location().delete());
    }
  }

  private void checkStaysEncrypted(LandingFile file) {
    Location state = archive.folder().parent();
    if (file.listed().location().isEncrypted() && state.exists() && !state.isEncrypted()) {
      throw new Failure(
          ErrorCode.CONFIG,
          Wording.printable(file.name())
              + " is in an encryption zone and "
              + state
              + " is not, so its archived copy would be in the clear.\nMove the state folder into a zone. A folder in landing will do, if its name starts with _.");
    }
  }

  private void connect() {
    requireNonNull(readSpec.get());
  }
}
