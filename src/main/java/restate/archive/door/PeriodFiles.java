package restate.archive.door;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import restate.archive.Archive;
import restate.archive.ErasedFileName;
import restate.archive.PeriodRequest;
import restate.archive.RecordedFiles;
import restate.archive.RejectStore;
import restate.archive.erasure.ArchiveEraser;
import restate.archive.erasure.SearchOnRead;
import restate.archive.landing.LandingFile;
import restate.archive.privacy.TablePrivacy;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.RowShape;
import restate.report.PeriodResult;
import restate.report.Progress;
import restate.report.RunReport;
import restate.storage.Checksum;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.OpenFiles;
import restate.storage.TableFolders;

/**
 * The archive's door, for one run. Every file passes it on its way from landing into the archive,
 * and every request on its way to be read. So what lies behind it sees no erased record, and no
 * read spec that lacks one of the table's masks.
 *
 * @param readSpec supplies the current read spec. Its first call connects to the table.
 * @param mayLeave tells whether {@code archive: move} may remove a loaded file yet
 */
public record PeriodFiles(
    TableFolders folders,
    Ledger ledger,
    Archive archive,
    RejectStore rejects,
    ArchiveEraser eraser,
    SearchOnRead search,
    Supplier<ReadSpec> readSpec,
    Predicate<FileEntry> mayLeave,
    RunReport report,
    Progress progress)
    implements AutoCloseable {

  /** Puts a door in front of the archive. In a dry run it rewrites no archived file. */
  public static PeriodFiles open(
      TableFolders folders,
      Ledger ledger,
      Archive archive,
      RejectStore rejects,
      Supplier<ReadSpec> readSpec,
      Supplier<RowShape> shape,
      Predicate<FileEntry> mayLeave,
      RunReport report,
      Progress progress) {
    ArchiveEraser eraser =
        new ArchiveEraser(
            ledger,
            shape,
            folders.settings().shaping().maskKey(),
            !report.isDryRun(),
            archive.deleter().lockCheck());
    PeriodFiles files =
        new PeriodFiles(
            folders,
            ledger,
            archive,
            rejects,
            eraser,
            new SearchOnRead(eraser, archive, shape, folders.settings()),
            readSpec,
            mayLeave,
            report,
            progress);
    archive.restoreThrough(files::toReplay);
    return files;
  }

  public TableSettings settings() {
    return folders.settings();
  }

  /**
   * Returns the request as it may be read: with whole files, without erased records, and with the
   * table's masks and ignored fields.
   *
   * @throws Refusal if one of its files cannot be made so
   */
  public PeriodRequest admit(PeriodRequest request) {
    return admit(request, false);
  }

  /**
   * Does the same for a request that is next read through {@link #search}, which may then throw
   * {@link SearchOnRead.SearchDue}.
   */
  public PeriodRequest admitToRead(PeriodRequest request) {
    return admit(request, search.suits(request));
  }

  private PeriodRequest admit(PeriodRequest request, boolean searchesLater) {
    TablePrivacy privacy = TablePrivacy.of(ledger, settings());
    PeriodRequest whole = request.mapInputs(input -> whole(request.period(), input));
    PeriodRequest planned =
        search.plan(
            whole, input -> searchesLater && privacy.isObeyedBy(input.name(), input.readSpec()));
    return privacy.conceal(eraser.clean(planned, archive, search.due()));
  }

  /** Returns an input that reads a version's file as it was read for that version. */
  public PeriodRequest.Input recorded(Version version, Version.SourceFile file) {
    archive.prefetch(version);
    return recorded(version, List.of(file)).get(0);
  }

  public List<PeriodRequest.Input> recorded(Version version, Collection<Version.SourceFile> files) {
    return RecordedFiles.of(version, files, archive, folders.landing());
  }

  public List<PeriodRequest.Input> recorded(Version version) {
    return replay(version, version.kind()).inputs();
  }

  /** Returns a request that reads a version's files as they were read for it, and takes none. */
  public PeriodRequest replay(Version version, Version.Kind kind) {
    return PeriodRequest.replay(version, kind, archive, folders.landing());
  }

  /** Returns the request with an input for each of its kept files too. */
  public PeriodRequest withKeptFiles(PeriodRequest request) {
    return request.whole(archive, folders.landing());
  }

  /** Returns an input that reads the archived copy of a landing file with today's settings. */
  public PeriodRequest.Input landed(LandingFile file, Archive.ArchivedFile copy) {
    return new PeriodRequest.Input(
        file.name(), copy, true, readSpec.get(), PeriodResult.Source.LANDING);
  }

  /** Returns an input that reads a landing file where it is, with today's settings. */
  public PeriodRequest.Input unarchived(LandingFile file) {
    return landed(
        file, new Archive.ArchivedFile("", file.listed().size(), file.listed().location()));
  }

  /** Returns true if the version has files for all its rows, and their bytes are at hand. */
  public boolean canReplay(Version version) {
    return version.canBeRebuilt()
        && version.files().stream().allMatch(file -> isAtHand(version.processTime(), file));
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
    Optional<Location> landing = folders.landing();
    landing.ifPresent(
        folder ->
            archive
                .checksumDelegate()
                .prefetch(
                    files.stream()
                        .filter(file -> Checksum.Kind.of(file.sha256()) == Checksum.Kind.SHA_256)
                        .map(file -> folder.child(file.name()))));
    Set<FileFingerprint> present = new LinkedHashSet<>();
    for (Version.SourceFile file : files) {
      inLanding(file.name())
          .filter(found -> found.isSameAs(file, archive.checksumDelegate()))
          .ifPresent(found -> present.add(found.fingerprint(file.sha256())));
    }
    return List.copyOf(present);
  }

  /**
   * Copies landing files into the archive. A file that changes meanwhile is left out, and reported
   * as pending.
   */
  public Map<LandingFile, Archive.ArchivedFile> take(PeriodId period, List<LandingFile> files) {
    return take(period, files, toRead(period));
  }

  /** Does the same for files that nothing opens before {@link #admit} or {@link #admitToRead}. */
  public Map<LandingFile, Archive.ArchivedFile> takeToRead(
      PeriodId period, List<LandingFile> files) {
    Optional<Version> current = ledger.period(period).current();
    return take(period, files, search.holding(toRead(period), period, current));
  }

  /** Archives a landing file that is not to be read, because a correction stands in for it. */
  public Optional<Archive.ArchivedFile> takeUnread(PeriodId period, LandingFile file) {
    return Optional.ofNullable(take(period, List.of(file), unread(period)).get(file));
  }

  /** Archives a skipped file, which is not to be loaded. */
  public Optional<Archive.ArchivedFile> setAside(LandingFile file) {
    checkStaysEncrypted(file);
    PeriodId none = Archive.NO_PERIOD;
    return Optional.ofNullable(archive.take(none, List.of(file), () -> {}, unread(none)).get(file));
  }

  public void reportPending(LandingFile file) {
    report.pending(file.name(), file.waitingFor().orElse("it changed while it was read"));
  }

  /** With {@code archive: move}, deletes committed files once their archived copies are checked. */
  public void deleteFromLanding(PeriodId period, List<FileFingerprint> committed) {
    if (!settings().source().move() || committed.isEmpty()) {
      return;
    }
    progress.step(Progress.Step.CLEAR_LANDING, period.digits());
    OpenFiles open = new OpenFiles();
    for (FileFingerprint file : committed) {
      LandingFile found = inLanding(file.name()).orElse(null);
      if (found != null
          && mayLeave.test(found.listed())
          && archive.holds(period, file.sha256())
          && ErasedFileName.droppedFrom(archive.find(period, file.sha256())) == 0
          && !open.hasWriter(found.listed().location())
          && found.matches(file.sha256(), archive.checksumDelegate())) {
        found.listed().location().delete();
      }
    }
  }

  @Override
  public void close() {
    search.close();
    eraser.close();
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
        archive.take(period, files, () -> requireNonNull(readSpec.get()), door);
    files.stream().filter(file -> !taken.containsKey(file)).forEach(this::reportPending);
    return taken;
  }

  /** Until something is erased, no file is searched, and so none needs the table's read spec. */
  private Archive.Door guarded(Archive.Door door) {
    return eraser.isInUse() ? door : Archive.Door.OPEN;
  }

  private Archive.Door toRead(PeriodId period) {
    return guarded((file, draft) -> eraser.admit(period, landed(file, draft)));
  }

  private Archive.Door toReplay(Version version, Version.SourceFile file) {
    return guarded(
        (found, draft) ->
            eraser.admit(
                version.processTime(), PeriodRequest.Input.recorded(version, file, draft)));
  }

  private Archive.Door unread(PeriodId period) {
    return guarded(
        (file, draft) -> {
          Optional<ArchiveEraser.Cleaned> cleaned = eraser.cleanUnread(period, landed(file, draft));
          if (cleaned.isEmpty()) {
            report.warn(
                Wording.printable(file.name())
                    + " cannot be searched for erased values, so the archive keeps no copy of it.");
          }
          return cleaned.map(ArchiveEraser.Cleaned::copy).orElse(draft);
        });
  }

  /**
   * Takes the whole file from landing, if the input is a mirror's subset that lacks records which
   * it would keep.
   */
  private PeriodRequest.Input whole(PeriodId period, PeriodRequest.Input input) {
    Archive.ArchivedFile copy = input.copy();
    if (copy.dropped() == 0) {
      return input;
    }
    // A correction with the same bytes may have taken the subset's place.
    Location now = copy.location().exists() ? copy.location() : archive.find(period, copy.sha256());
    if (ErasedFileName.hasRecordsFor(now, input.readSpec())) {
      return input.readFrom(copy.at(now));
    }
    return inLanding(input.name())
        .filter(found -> found.matches(copy.sha256()))
        .map(found -> take(period, List.of(found)).get(found))
        .map(input::readFrom)
        .orElseThrow(
            () ->
                new Refusal(
                    "The archive has "
                        + Wording.printable(input.name())
                        + " without "
                        + Wording.count(copy.dropped(), "record")
                        + " that the mirror's source.drop left out.\nPut those rules back, or put the whole file in landing, or: restate reprocess --process-time "
                        + period
                        + " --from DIR"));
  }

  private Optional<LandingFile> inLanding(String name) {
    return folders.landing().flatMap(folder -> LandingFile.find(folder, name));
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
}
