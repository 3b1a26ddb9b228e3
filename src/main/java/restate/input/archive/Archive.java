package restate.input.archive;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import restate.error.Refusal;
import restate.error.Wording;
import restate.input.landing.LandingFile;
import restate.ledger.PeriodChange;
import restate.ledger.PeriodHistory;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.ProcessTime;
import restate.storage.Checksum;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.Workers;

/** Keeps the exact bytes of every file of every version, at {@code archive/<period>/<sha256>}. */
public class Archive {
  private static final String SKIPPED = "skipped";

  private final Location folder;

  private final Set<Location> created = new HashSet<>();
  private final ArchiveMoves moves = new ArchiveMoves();

  /** A file whose checksum is known, and the location from which to read it. */
  public record ArchivedFile(String sha256, long size, Location location) {}

  public Archive(Location state) {
    this.folder = state.child("archive");
  }

  /** Returns the archive for a dry run or a check, which checksums and reads new files in place. */
  public static Archive readOnly(Location state) {
    return new Archive(state) {
      @Override
      Map<LandingFile, ArchivedFile> copy(
          Location periodFolder, List<LandingFile> files, Runnable meanwhile) {
        meanwhile.run();
        return originals(files, Checksum.Kind.SHA_256);
      }
    };
  }

  public Location location(ProcessTime period, String sha256) {
    return folder.child(period + "/" + sha256);
  }

  public SortedMap<ProcessTime, Location> folders() {
    return PeriodFolders.in(folder);
  }

  /** Returns true if any of the version's files is gone because it expired. */
  public boolean hasExpired(Version version, RetentionCutoffs cutoffs) {
    return version.files().stream()
        .anyMatch(file -> hasExpired(version.processTime(), file, cutoffs));
  }

  public boolean hasExpired(ProcessTime period, Version.SourceFile file, RetentionCutoffs cutoffs) {
    return !cutoffs.keepsFilesOf(period) && !location(period, file.sha256()).exists();
  }

  /** Lists the files that were skipped. */
  public List<FileEntry> skipped() {
    return folder.child(SKIPPED).list();
  }

  public ArchiveMoves moves() {
    return moves;
  }

  /**
   * Copies the files into the archive on all cores, while this thread runs {@code meanwhile}. A
   * file that changes during the copy is left out.
   */
  public Map<LandingFile, ArchivedFile> take(
      ProcessTime period, List<LandingFile> files, Runnable meanwhile) {
    return copy(folder.child(period.digits()), files, meanwhile);
  }

  /** Gets the file system's checksums, and leaves the files in place for {@link #moves} to move. */
  Map<LandingFile, ArchivedFile> takeInPlace(ProcessTime period, List<LandingFile> files) {
    // Renaming a link would archive the link, and not the bytes.
    List<LandingFile> links =
        files.stream()
            .filter(
                file -> file.listed().location().onDisk().filter(Files::isSymbolicLink).isPresent())
            .toList();
    Map<LandingFile, ArchivedFile> copies =
        originals(
            files.stream().filter(file -> !links.contains(file)).toList(), Checksum.Kind.STORE);
    copies.forEach((file, copy) -> moves.add(period, file, location(period, copy.sha256())));
    if (!links.isEmpty()) {
      copies.putAll(take(period, links, () -> {}));
    }
    return copies;
  }

  /** Archives a skipped file, which is not to be loaded. */
  public Optional<ArchivedFile> setAside(LandingFile file) {
    return Optional.ofNullable(copy(folder.child(SKIPPED), List.of(file), () -> {}).get(file));
  }

  /** Reads the whole archived copy, and returns true if it matches its checksum. */
  public boolean holds(ProcessTime period, String sha256) {
    return isIntact(location(period, sha256));
  }

  /** Returns a recorded file from the archive, or else from landing if it is there unchanged. */
  ArchivedFile require(ProcessTime period, Version.SourceFile file, Optional<Location> landing) {
    Location archived = location(period, file.sha256());
    if (isIntact(archived)) {
      return new ArchivedFile(file.sha256(), file.size(), archived);
    }
    return landing
        .flatMap(root -> root.child(file.name()).stat())
        .filter(listed -> !listed.isFolder() && listed.size() == file.size())
        .map(listed -> LandingFile.given(file.name(), listed))
        .filter(found -> found.matches(file.sha256()))
        .map(
            found ->
                Checksum.Kind.of(file.sha256()) == Checksum.Kind.STORE
                    ? takeInPlace(period, List.of(found)).get(found)
                    : take(period, List.of(found), () -> {}).get(found))
        .filter(copy -> copy.sha256().equals(file.sha256()))
        .orElseThrow(
            () ->
                new Refusal(
                    String.format(
                        Locale.ROOT,
                        "%s is needed to rebuild the period. Its archived copy, %s, is %s, and"
                            + " landing does not have those bytes.\nPut the file back in landing, or"
                            + " supply the period's files: restate reprocess --process-time %s"
                            + " --from DIR --missing drop",
                        Wording.printable(file.name()),
                        archived,
                        archived.exists() ? "damaged" : "missing or expired",
                        period)));
  }

  /** Removes what this run archived for a period that it then refused. */
  public void deleteUnused(ProcessTime period, PeriodHistory history) {
    moves.forget(period);
    Set<Location> needed =
        Stream.concat(
                history.versions().stream().map(PeriodHistory.Committed::version),
                history.unfinished().stream().map(PeriodChange::version))
            .flatMap(version -> version.files().stream())
            .map(file -> location(period, file.sha256()))
            .collect(toSet());
    Location periodFolder = folder.child(period.digits());
    created.stream()
        .filter(copy -> copy.parent().equals(periodFolder) && !needed.contains(copy))
        .forEach(Location::deleteQuietly);
  }

  static boolean isIntact(Location copy) {
    return copy.exists() && Checksum.matches(copy, copy.name());
  }

  Map<LandingFile, ArchivedFile> copy(
      Location periodFolder, List<LandingFile> files, Runnable meanwhile) {
    periodFolder.deleteDrafts();
    AtomicBoolean wanted = new AtomicBoolean(true);
    List<CompletableFuture<Optional<ArchivedFile>>> drafts = new ArrayList<>();
    for (LandingFile file : files) {
      drafts.add(
          Workers.start(
              () -> file.unlessChanged(() -> draft(periodFolder, file.listed(), wanted))));
    }
    try {
      meanwhile.run();
      Map<LandingFile, ArchivedFile> copies = new LinkedHashMap<>();
      for (int i = 0; i < files.size(); i++) {
        LandingFile file = files.get(i);
        Workers.await(drafts.get(i)).ifPresent(draft -> copies.put(file, store(draft)));
      }
      return copies;
    } finally {
      wanted.set(false);
      drafts.forEach(Workers::awaitQuietly);
      periodFolder.deleteDrafts();
    }
  }

  private static Map<LandingFile, ArchivedFile> originals(
      List<LandingFile> files, Checksum.Kind kind) {
    Iterator<Optional<String>> sums = Workers.map(files, file -> file.checksum(kind)).iterator();
    Map<LandingFile, ArchivedFile> copies = new LinkedHashMap<>();
    for (LandingFile file : files) {
      FileEntry source = file.listed();
      sums.next()
          .ifPresent(
              sum -> copies.put(file, new ArchivedFile(sum, source.size(), source.location())));
    }
    return copies;
  }

  private ArchivedFile store(ArchivedFile draft) {
    Location target = draft.location().parent().child(draft.sha256());
    if (!isIntact(target)) {
      target.delete();
      draft.location().renameUnlessTaken(target);
      created.add(target);
    }
    return new ArchivedFile(draft.sha256(), draft.size(), target);
  }

  private static ArchivedFile draft(Location periodFolder, FileEntry source, AtomicBoolean wanted) {
    AtomicReference<String> sha256 = new AtomicReference<>();
    Location draft =
        periodFolder.draft(
            out -> sha256.set(Checksum.copy(source.location(), out, periodFolder, wanted::get)));
    // The size comes from the copy, because HDFS lists a file that is still open as too short.
    long size = draft.stat().orElseThrow().size();
    return new ArchivedFile(requireNonNull(sha256.get()), size, draft);
  }
}
