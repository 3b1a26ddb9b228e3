package restate.archive;

import com.google.common.collect.Streams;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.archive.landing.LandingFile;
import restate.ledger.FileOrigin;
import restate.ledger.PeriodHistory;
import restate.ledger.RetentionCutoffs;
import restate.ledger.Version;
import restate.model.PeriodId;
import restate.storage.Checksum;
import restate.storage.ChecksumDelegate;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.FileWrites;
import restate.storage.Location;
import restate.storage.Original;
import restate.storage.Workers;

/** Keeps the exact bytes of every file of every version, at {@code archive/<period>/<sha256>}. */
public class Archive {
  /** Stands for the period of a file that has none, such as a skipped one. */
  public static final PeriodId NO_PERIOD = new PeriodId("19700101");

  private final Location folder;
  private final ChecksumDelegate delegate;
  private final FencedDeleter deleter;

  private final Set<Location> created = new HashSet<>();

  private BiFunction<Version, Version.SourceFile, Door> restoring = (version, file) -> Door.OPEN;

  /** A file whose checksum is known, and the location from which to read it. */
  public record ArchivedFile(
      String sha256,
      long size,
      Location location,
      @Nullable FileOrigin origin,
      @Nullable Original original) {
    public ArchivedFile(String sha256, long size, Location location) {
      this(sha256, size, location, null, null);
    }

    /** Returns a version's file, to be read from this location. */
    public static ArchivedFile of(Version.SourceFile file, Location location) {
      return new ArchivedFile(file.sha256(), file.size(), location, file.origin(), null);
    }

    public ArchivedFile at(Location other) {
      return new ArchivedFile(sha256, size, other, origin, null);
    }

    /** Returns how many records have been erased from it. Its checksum and size are from before. */
    public long erased() {
      return ErasedFileName.erasedFrom(location);
    }

    /** Returns how many of its records a mirror has left out. They count as dropped. */
    public long dropped() {
      return ErasedFileName.droppedFrom(location);
    }

    long storedSize() {
      return ErasedFileName.of(location).isEmpty()
          ? size
          : location.stat().map(FileEntry::size).orElse(size);
    }
  }

  /** Sees each copy before it gets its name, so that no erased value is ever archived. */
  public interface Door {
    Door OPEN = (file, draft) -> draft;

    /**
     * Returns the draft, or what it has written in its place. It may delete the draft, or throw.
     */
    ArchivedFile admit(LandingFile file, ArchivedFile draft);
  }

  public Archive(Location state, ChecksumDelegate delegate, FencedDeleter deleter) {
    this.folder = state.child("archive");
    this.delegate = delegate;
    this.deleter = deleter;
  }

  /** Returns the archive for a dry run or a check, which checksums and reads new files in place. */
  public static Archive readOnly(Location state, ChecksumDelegate delegate) {
    return new Archive(state, delegate, FencedDeleter.UNLOCKED) {
      @Override
      public Map<LandingFile, ArchivedFile> take(
          PeriodId period, List<LandingFile> files, Runnable meanwhile, Door door) {
        meanwhile.run();
        Map<LandingFile, ArchivedFile> copies = new LinkedHashMap<>();
        Streams.forEachPair(
            files.stream(),
            Workers.map(files, LandingFile::checksum).stream(),
            (file, sum) -> sum.ifPresent(found -> copies.put(file, inPlace(file, found, door))));
        return copies;
      }

      @Override
      ArchivedFile restoreUnder(String sum, Location periodFolder, LandingFile file, Door door) {
        return inPlace(file, sum, door);
      }
    };
  }

  public Location folder() {
    return folder;
  }

  public FencedDeleter deleter() {
    return deleter;
  }

  /** Sets the door for the recorded files that come back from landing. */
  public void restoreThrough(BiFunction<Version, Version.SourceFile, Door> doors) {
    restoring = doors;
  }

  public ChecksumDelegate checksumDelegate() {
    return delegate;
  }

  /** Has a version's files summed at once, if other machines do that. */
  public void prefetch(Version version) {
    delegate.prefetch(summedCopies(version.processTime(), version.files()));
  }

  Stream<Location> summedCopies(PeriodId period, Collection<Version.SourceFile> files) {
    return files.stream()
        .filter(file -> Checksum.Kind.of(file.sha256()) == Checksum.Kind.SHA_256)
        .map(file -> location(period, file.sha256()));
  }

  public Location location(PeriodId period, String sha256) {
    return folder.child(period + "/" + sha256);
  }

  /** Returns where a file is kept now, which changes when records are erased from it. */
  public Location find(PeriodId period, String sha256) {
    return ArchiveFolder.find(location(period, sha256));
  }

  /** Returns a period's folder, or for {@link #NO_PERIOD} that of the skipped files. */
  public Location folderOf(PeriodId period) {
    return folder.child(period.equals(NO_PERIOD) ? "skipped" : period.digits());
  }

  public SortedMap<PeriodId, Location> folders() {
    return ArchiveFolder.byPeriod(folder);
  }

  /** Returns true if any of the version's files is gone because it expired. */
  public boolean hasExpired(Version version, RetentionCutoffs cutoffs) {
    return version.files().stream()
        .anyMatch(file -> hasExpired(version.processTime(), file, cutoffs));
  }

  public boolean hasExpired(PeriodId period, Version.SourceFile file, RetentionCutoffs cutoffs) {
    return !cutoffs.keepsFilesOf(period) && !find(period, file.sha256()).exists();
  }

  /** Lists the files that were skipped. */
  public List<FileEntry> skipped() {
    return folderOf(NO_PERIOD).list();
  }

  /** Copies files into the archive as they are, for bytes that are known to be clean. */
  public Map<LandingFile, ArchivedFile> take(
      PeriodId period, List<LandingFile> files, Runnable meanwhile) {
    return take(period, files, meanwhile, Door.OPEN);
  }

  /** Reads the whole archived copy, and returns true if it matches its checksum. */
  public boolean holds(PeriodId period, String sha256) {
    return isIntact(find(period, sha256), delegate);
  }

  /** Takes a version's file from landing again, if that has its bytes. */
  Optional<ArchivedFile> restore(Version version, Version.SourceFile file, Location landing) {
    PeriodId period = version.processTime();
    return LandingFile.find(landing, file.name())
        .filter(found -> found.isSameAs(file, ChecksumDelegate.NONE))
        .map(found -> restore(period, file.sha256(), found, restoring.apply(version, file)))
        .filter(copy -> copy.sha256().equals(file.sha256()));
  }

  private @Nullable ArchivedFile restore(PeriodId period, String sum, LandingFile file, Door door) {
    return Checksum.Kind.of(sum) == Checksum.Kind.STORE
        ? restoreUnder(sum, folderOf(period), file, door)
        : take(period, List.of(file), () -> {}, door).get(file);
  }

  /** Removes what this run archived for a period that it then refused. */
  public void deleteUnused(PeriodId period, PeriodHistory history) {
    Set<String> needed = history.checksums();
    created.stream()
        .filter(copy -> copy.parent().equals(folderOf(period)) && !needed.contains(copy.name()))
        .forEach(copy -> ArchiveFolder.deleteQuietly(copy, deleter));
  }

  public static boolean isIntact(Location copy, ChecksumDelegate delegate) {
    String sum = ErasedFileName.of(copy).map(ErasedFileName::sha256).orElse(copy.name());
    return copy.exists() && Checksum.of(copy, Checksum.Kind.of(sum), delegate).equals(sum);
  }

  /**
   * Copies the files into the archive on all cores, while this thread runs {@code meanwhile}. A
   * file that changes during the copy is left out.
   */
  public Map<LandingFile, ArchivedFile> take(
      PeriodId period, List<LandingFile> files, Runnable meanwhile, Door door) {
    Location periodFolder = folderOf(period);
    deleter.deleteDrafts(periodFolder);
    Map<Location, ChecksumDelegate.Copy> made =
        delegate.copy(files.stream().map(LandingFile::listed).toList(), periodFolder);
    delegate.prefetch(made.values().stream().map(copy -> periodFolder.child(copy.sha256())));
    AtomicBoolean wanted = new AtomicBoolean(true);
    List<CompletableFuture<Optional<ArchivedFile>>> drafts = new ArrayList<>();
    for (LandingFile file : files) {
      Supplier<ChecksumDelegate.Copy> copy =
          () ->
              Objects.requireNonNullElseGet(
                  made.get(file.listed().location()),
                  () -> Checksum.copyToDraft(file.listed().location(), periodFolder, wanted::get));
      drafts.add(Workers.start(() -> file.unlessChanged(() -> sized(copy.get()))));
    }
    try {
      meanwhile.run();
      Map<String, Location> rewritten = ArchiveFolder.rewrittenIn(periodFolder);
      Map<LandingFile, ArchivedFile> copies = new LinkedHashMap<>();
      for (int i = 0; i < files.size(); i++) {
        LandingFile file = files.get(i);
        Workers.await(drafts.get(i))
            .ifPresent(draft -> copies.put(file, storeUnsynced(file, draft, rewritten, door)));
      }
      FileWrites.sync(copies.isEmpty() ? List.of() : List.of(periodFolder));
      return copies;
    } finally {
      wanted.set(false);
      drafts.forEach(Workers::awaitQuietly);
      Stream<ArchivedFile> own =
          drafts.stream()
              .flatMap(draft -> draft.exceptionally(any -> Optional.empty()).join().stream());
      deleter.deleteDrafts(periodFolder, own.map(ArchivedFile::location));
    }
  }

  /**
   * Archives a file again under the {@link Checksum.Kind#STORE} checksum that the ledger has for
   * it.
   */
  ArchivedFile restoreUnder(String sum, Location periodFolder, LandingFile file, Door door) {
    Location source = file.listed().location();
    Location draft = Checksum.copyToDraft(source, periodFolder, () -> true).draft();
    try {
      ArchivedFile copy = new ArchivedFile(sum, file.listed().size(), draft);
      ArchivedFile stored = store(file, copy, ArchiveFolder.rewrittenIn(periodFolder), door);
      Location target = periodFolder.child(sum);
      // A copy with another block size has another checksum. Only a rename keeps it then.
      if (stored.location().equals(target)
          && ArchiveFolder.makeRoomFor(target, delegate, deleter)) {
        source.renameUnlessTaken(target);
      }
      return stored;
    } finally {
      deleter.deleteDrafts(periodFolder, Stream.of(draft));
    }
  }

  private static ArchivedFile inPlace(LandingFile file, String sum, Door door) {
    return door.admit(file, new ArchivedFile(sum, file.listed().size(), file.listed().location()));
  }

  /** Bytes from which records have been erased before are not stored again. */
  public ArchivedFile store(
      LandingFile file, ArchivedFile draft, Map<String, Location> rewritten, Door door) {
    ArchivedFile stored = storeUnsynced(file, draft, rewritten, door);
    FileWrites.sync(List.of(draft.location().parent()));
    return stored;
  }

  private ArchivedFile storeUnsynced(
      LandingFile file, ArchivedFile draft, Map<String, Location> rewritten, Door door) {
    Location erased = rewritten.get(draft.sha256());
    if (erased != null && ErasedFileName.droppedFrom(erased) > 0) {
      // The whole file takes the place of a mirror's subset of it.
      ArchivedFile whole = store(file, draft, Map.of(), door);
      created.remove(erased.parent().child(draft.sha256()));
      if (whole.location().exists()) {
        ArchiveFolder.deleteOtherForms(whole.location(), deleter);
      }
      return whole;
    }
    if (erased != null && isIntact(erased, delegate)) {
      deleter.delete(erased.parent().child(draft.sha256()));
      return door.admit(file, new ArchivedFile(draft.sha256(), draft.size(), erased));
    }
    Location target = draft.location().parent().child(draft.sha256());
    ArchivedFile admitted = door.admit(file, draft);
    if (door != Door.OPEN && !draft.location().exists()) {
      deleter.delete(target);
      created.add(target);
      return admitted;
    }
    if (ArchiveFolder.makeRoomFor(target, delegate, deleter)) {
      FileWrites.renameUnsynced(draft.location(), target);
      created.add(target);
      delegate.note(target, draft.sha256());
    }
    return new ArchivedFile(draft.sha256(), draft.size(), target, null, draft.original());
  }

  /** The size comes from the copy, because HDFS lists a file that is still open as too short. */
  private static ArchivedFile sized(ChecksumDelegate.Copy copy) {
    long size = copy.draft().statExisting().size();
    return new ArchivedFile(copy.sha256(), size, copy.draft(), null, copy.original());
  }
}
