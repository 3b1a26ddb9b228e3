package restate.extension.mirror;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.archive.Archive;
import restate.archive.ArchiveFolder;
import restate.archive.ErasedFileName;
import restate.archive.PeriodRequest;
import restate.archive.door.PeriodFiles;
import restate.archive.erasure.SubsetWriter;
import restate.archive.landing.LandingFile;
import restate.config.ReplaceMode;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Refusal;
import restate.error.Wording;
import restate.ledger.FileFingerprint;
import restate.ledger.FileOrigin;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.report.PeriodResult;
import restate.report.Progress;
import restate.storage.Checksum;
import restate.storage.FencedDeleter;
import restate.storage.FileWrites;
import restate.storage.Json;
import restate.storage.Location;
import restate.storage.RemoteChecksums;

/** Copies a version's files from the primary's archive to the mirror's, and asks to load them. */
record VersionCopier(MirrorPlan plan, PeriodFiles files, SubsetWriter subset) {
  private static final String DAMAGED = "damaged: it does not have its checksum";

  /** Throws a {@link Refusal} if the version cannot be had. */
  PeriodRequest copy(Version theirs) {
    PeriodId period = theirs.processTime();
    if (!theirs.canBeRebuilt()) {
      throw obstacle(theirs).orElseThrow();
    }
    PeriodHistory history = plan.own().period(period);
    Map<Version.SourceFile, Archive.ArchivedFile> copies = new HashMap<>();
    Map<LandingFile, Version.SourceFile> lacking = new LinkedHashMap<>();
    for (Version.SourceFile file : theirs.files()) {
      held(period, history, file)
          .filter(copy -> serves(copy.location(), theirs, file))
          .or(() -> copySubset(theirs, file))
          .ifPresentOrElse(
              copy -> copies.put(file, copy), () -> lacking.put(source(theirs, file), file));
    }
    Map<LandingFile, Archive.ArchivedFile> made =
        fromPrimary(
            period, () -> files.archive().take(period, List.copyOf(lacking.keySet()), () -> {}));
    lacking.forEach((source, file) -> copies.put(file, checked(source, file, made.get(source))));

    Map<String, FileFingerprint> taken = plan.primary().ledger().period(period).taken();
    return new PeriodRequest(
        period,
        kind(theirs, history),
        null,
        kind(theirs, history) == Version.Kind.REPROCESS
            ? files.settings().replace()
            : ReplaceMode.OVERWRITE,
        theirs.files().stream()
            .map(
                file ->
                    new PeriodRequest.Input(
                        file.name(),
                        requireNonNull(copies.get(file)),
                        file.inLanding(),
                        plan.readSpec(theirs, file),
                        PeriodResult.Source.ARCHIVE,
                        file))
            .toList(),
        theirs,
        taken.values().stream()
            .filter(file -> !file.equals(history.taken().get(file.name())))
            .toList(),
        List.copyOf(Sets.difference(history.taken().keySet(), taken.keySet())));
  }

  /** The kind says what happens to the mirror's rows, which may span several of their versions. */
  private Version.Kind kind(Version theirs, PeriodHistory history) {
    if (!history.unfinished().isEmpty()) {
      return Version.Kind.REPROCESS;
    }
    return history
        .current()
        .map(
            mine ->
                mine.files().size() < theirs.files().size() && plan.includes(theirs, mine)
                    ? Version.Kind.STRAGGLER
                    : Version.Kind.REPROCESS)
        .orElse(Version.Kind.LOAD);
  }

  /** Returns the mirror's own intact copy of the file, if it has one. */
  private Optional<Archive.ArchivedFile> held(
      PeriodId period, PeriodHistory history, Version.SourceFile file) {
    return Stream.concat(
            Stream.of(file),
            history.versions().stream()
                .flatMap(made -> made.version().files().stream())
                .filter(file::hasSameBytes))
        .filter(known -> files.archive().holds(period, known.sha256()))
        .findFirst()
        .map(
            known ->
                new Archive.ArchivedFile(
                    known.sha256(),
                    known.size(),
                    files.archive().find(period, known.sha256()),
                    known.origin()));
  }

  private LandingFile source(Version theirs, Version.SourceFile file) {
    Location place = plan.primary().archive().find(theirs.processTime(), file.sha256());
    return LandingFile.given(
        file.name(),
        place
            .stat()
            .orElseThrow(() -> obstacle(theirs).orElseGet(() -> unusable(file, place, "missing"))));
  }

  /** A subset was chosen by some rules from a certain reading of the file, and suits no other. */
  private boolean serves(Location copy, Version theirs, Version.SourceFile file) {
    ReadSpec wanted = plan.readSpec(theirs, file);
    return ErasedFileName.droppedFrom(copy) == 0
        || (ErasedFileName.hasRecordsFor(copy, wanted)
            && (ErasedFileName.detectedIn(copy).filter(then -> then.holdsFor(wanted)).isPresent()
                || !plan.primary().archive().find(theirs.processTime(), file.sha256()).exists()));
  }

  /** Copies the records that the mirror keeps, unless those are all. No other is ever written. */
  private Optional<Archive.ArchivedFile> copySubset(Version theirs, Version.SourceFile file) {
    if (subset.rules().isEmpty() || files.report().isDryRun()) {
      return Optional.empty();
    }
    Location place = source(theirs, file).listed().location();
    return fromPrimary(
        theirs.processTime(),
        () -> {
          if (!Archive.isIntact(place, RemoteChecksums.NONE)) {
            throw unusable(file, place, DAMAGED);
          }
          return subset.write(
              theirs.processTime(),
              new PeriodRequest.Input(
                  file.name(),
                  new Archive.ArchivedFile(file.sha256(), file.size(), place, file.origin()),
                  file.inLanding(),
                  plan.readSpec(theirs, file),
                  PeriodResult.Source.ARCHIVE,
                  file));
        });
  }

  private <T> T fromPrimary(PeriodId period, Supplier<T> copying) {
    try {
      files.progress().step(Progress.Step.ARCHIVE, period.digits());
      return copying.get();
    } catch (Failure e) {
      throw LandingFile.isUnreadable(e)
          ? new Failure(
              ErrorCode.PRIMARY_UNREACHABLE,
              e.getMessage().lines().findFirst().orElse("")
                  + "\nOnce the primary's archive can be read, the next load catches up.",
              e)
          : e;
    }
  }

  private Archive.ArchivedFile checked(
      LandingFile source, Version.SourceFile file, Archive.@Nullable ArchivedFile copy) {
    Location theirs = source.listed().location();
    if (copy != null
        && ErasedFileName.of(theirs)
            .filter(name -> name.sha256().equals(copy.sha256()))
            .isPresent()) {
      return new Archive.ArchivedFile(
          file.sha256(), file.size(), keepName(theirs, copy.location()), file.origin());
    }
    if (copy != null && copy.sha256().equals(file.sha256())) {
      return new Archive.ArchivedFile(copy.sha256(), copy.size(), copy.location(), file.origin());
    }
    // Only the primary's file system can check its own kind of checksum.
    if (copy != null
        && Checksum.Kind.of(file.sha256()) == Checksum.Kind.STORE
        && source.matches(file.sha256())) {
      return new Archive.ArchivedFile(
          copy.sha256(), copy.size(), copy.location(), new FileOrigin(file.sha256()));
    }
    throw unusable(file, source.listed().location(), DAMAGED);
  }

  /** The name of a file with erased records says what it was. A dry run has made no copy. */
  private Location keepName(Location theirs, Location copy) {
    if (copy.equals(theirs)) {
      return theirs;
    }
    Location named = copy.parent().child(theirs.name());
    ErasedFileName.Notes notes = ErasedFileName.readNotes(theirs);
    FileWrites.replace(
        ErasedFileName.notesOf(named),
        Json.bytes(new ErasedFileName.Notes(0, notes.gaps(), notes.detected(), notes.droppedBy())));
    FencedDeleter deleter = files.archive().deleter();
    if (!ArchiveFolder.makeRoomFor(named, RemoteChecksums.NONE, deleter)
        || !copy.renameUnlessTaken(named)) {
      deleter.delete(copy);
    }
    ArchiveFolder.deleteOtherForms(named, deleter);
    return named;
  }

  private Optional<Refusal> obstacle(Version theirs) {
    return plan.obstacle(theirs)
        .map(why -> new Refusal(why + "\n" + MirrorPlan.remedy(theirs.processTime())));
  }

  private static Refusal unusable(Version.SourceFile file, Location place, String fault) {
    return new Refusal(
        "The primary's copy of "
            + Wording.printable(file.name() + ", " + place)
            + ", is "
            + fault
            + ".\nRun this on the primary, and mend what it finds: restate verify");
  }
}
