package restate.extension.mirror;

import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.archive.Archive;
import restate.archive.Archive.ArchivedFile;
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
import restate.report.Progress;
import restate.storage.Checksum;
import restate.storage.ChecksumDelegate;
import restate.storage.FencedDeleter;
import restate.storage.FileWrites;
import restate.storage.Json;
import restate.storage.Location;

/** Copies a version's files from the primary's archive to the mirror's, and asks to load them. */
record VersionCopier(MirrorPlan plan, Version theirs, PeriodFiles files, SubsetWriter subset) {
  private static final String DAMAGED = "damaged: it does not have its checksum";

  /** Throws a {@link Refusal} if the version cannot be had. */
  PeriodRequest copy() {
    if (!theirs.canBeRebuilt()) {
      throw obstacle().orElseThrow();
    }
    PeriodHistory history = plan.own().period(period());
    List<PeriodRequest.Input> inputs = new ArrayList<>();
    Map<LandingFile, Version.SourceFile> lacking = new LinkedHashMap<>();
    for (Version.SourceFile file : theirs.files()) {
      held(history, file)
          .filter(copy -> serves(copy.location(), file))
          .or(() -> copySubset(file))
          .ifPresentOrElse(
              copy -> inputs.add(input(file, copy)), () -> lacking.put(source(file), file));
    }
    Map<LandingFile, ArchivedFile> made =
        fromPrimary(() -> files.archive().take(period(), List.copyOf(lacking.keySet()), () -> {}));
    lacking.forEach(
        (source, file) -> inputs.add(input(file, checked(source, file, made.get(source)))));
    Map<String, FileFingerprint> taken = plan.source().period(period()).taken();
    Version.Kind kind = kind(history);
    return new PeriodRequest(
        period(),
        kind,
        null,
        kind == Version.Kind.REPROCESS ? plan.settings().replace() : ReplaceMode.OVERWRITE,
        inputs,
        theirs,
        taken.values().stream()
            .filter(file -> !file.equals(history.taken().get(file.name())))
            .toList(),
        List.copyOf(Sets.difference(history.taken().keySet(), taken.keySet())));
  }

  private PeriodId period() {
    return theirs.processTime();
  }

  private PeriodRequest.Input input(Version.SourceFile file, ArchivedFile copy) {
    return PeriodRequest.Input.recorded(theirs, file, copy)
        .concealedBy(plan.readSpec(theirs, file));
  }

  /** The kind says what happens to the mirror's rows, which may span several of their versions. */
  private Version.Kind kind(PeriodHistory history) {
    Version mine = history.current().orElse(null);
    if (!history.unfinished().isEmpty()) {
      return Version.Kind.REPROCESS;
    }
    if (mine == null) {
      return Version.Kind.LOAD;
    }
    boolean adds = mine.files().size() < theirs.files().size() && plan.includes(theirs, mine);
    return adds ? Version.Kind.STRAGGLER : Version.Kind.REPROCESS;
  }

  /** Returns the mirror's own intact copy of the file, if it has one. */
  private Optional<ArchivedFile> held(PeriodHistory history, Version.SourceFile file) {
    return Stream.concat(Stream.of(file), history.files().filter(file::hasSameBytes))
        .filter(known -> files.archive().holds(period(), known.sha256()))
        .findFirst()
        .map(known -> ArchivedFile.of(known, files.archive().find(period(), known.sha256())));
  }

  private Location onPrimary(Version.SourceFile file) {
    return plan.primary().archive().find(period(), file.sha256());
  }

  private LandingFile source(Version.SourceFile file) {
    Location place = onPrimary(file);
    Supplier<Refusal> missing = () -> obstacle().orElseGet(() -> unusable(file, place, "missing"));
    return LandingFile.given(file.name(), place.stat().orElseThrow(missing));
  }

  /** A subset was chosen by some rules from a certain reading of the file, and suits no other. */
  private boolean serves(Location copy, Version.SourceFile file) {
    ReadSpec wanted = plan.readSpec(theirs, file);
    return ErasedFileName.droppedFrom(copy) == 0
        || (ErasedFileName.hasRecordsFor(copy, wanted)
            && (ErasedFileName.detectedIn(copy).filter(then -> then.holdsFor(wanted)).isPresent()
                || !onPrimary(file).exists()));
  }

  /** Copies the records that the mirror keeps, unless those are all. No other is ever written. */
  private Optional<ArchivedFile> copySubset(Version.SourceFile file) {
    if (subset.rules().isEmpty() || files.report().isDryRun()) {
      return Optional.empty();
    }
    Location place = source(file).listed().location();
    return fromPrimary(
        () -> {
          if (!Archive.isIntact(place, ChecksumDelegate.NONE)) {
            throw unusable(file, place, DAMAGED);
          }
          return subset.write(period(), input(file, ArchivedFile.of(file, place)));
        });
  }

  private <T> T fromPrimary(Supplier<T> copying) {
    try {
      files.progress().step(Progress.Step.ARCHIVE, period().digits());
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

  private ArchivedFile checked(
      LandingFile source, Version.SourceFile file, @Nullable ArchivedFile copy) {
    Location place = source.listed().location();
    if (copy == null) {
      throw unusable(file, place, DAMAGED);
    }
    if (ErasedFileName.of(place).filter(name -> name.sha256().equals(copy.sha256())).isPresent()) {
      return ArchivedFile.of(file, keepName(place, copy.location()));
    }
    if (copy.sha256().equals(file.sha256())) {
      return new ArchivedFile(
          copy.sha256(), copy.size(), copy.location(), file.origin(), copy.original());
    }
    // Only the primary's file system can check its own kind of checksum.
    if (Checksum.Kind.of(file.sha256()) == Checksum.Kind.STORE && source.matches(file.sha256())) {
      FileOrigin origin = new FileOrigin(file.sha256());
      return new ArchivedFile(copy.sha256(), copy.size(), copy.location(), origin, copy.original());
    }
    throw unusable(file, place, DAMAGED);
  }

  /** The name of a file with erased records says what it was. A dry run has made no copy. */
  private Location keepName(Location original, Location copy) {
    if (copy.equals(original)) {
      return original;
    }
    Location named = copy.parent().child(original.name());
    ErasedFileName.Notes notes = ErasedFileName.readNotes(original);
    FileWrites.replace(
        ErasedFileName.notesOf(named),
        Json.bytes(new ErasedFileName.Notes(0, notes.gaps(), notes.detected(), notes.droppedBy())));
    FencedDeleter deleter = files.archive().deleter();
    if (!ArchiveFolder.makeRoomFor(named, ChecksumDelegate.NONE, deleter)
        || !copy.renameUnlessTaken(named)) {
      deleter.delete(copy);
    }
    ArchiveFolder.deleteOtherForms(named, deleter);
    return named;
  }

  private Optional<Refusal> obstacle() {
    return plan.obstacle(theirs).map(why -> new Refusal(why + "\n" + MirrorPlan.remedy(period())));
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
