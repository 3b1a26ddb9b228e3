package restate.table.files;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import restate.config.Address;
import restate.storage.FileEntry;
import restate.storage.FolderRights;
import restate.storage.Folders;
import restate.storage.Json;
import restate.storage.Location;
import restate.storage.ObjectStore;
import restate.table.Attempt;
import restate.table.TableAccess;

/**
 * Makes swaps in plain folders, so that an interrupted one is finished or undone.
 *
 * <p>An attempt notes its swaps in the state folder, and then moves each partition's new files in
 * from its work folder before it deletes the old ones. The next attempt first deletes that folder,
 * so that no more can land. It then looks at each partition. If all new files are there, the old
 * ones go. If not, the new ones go.
 *
 * <p>A swap that only adds files or only removes them is not noted. It concerns no rows but those
 * of its intent, which the next attempt repeats.
 */
public final class SwapJournal {
  /** Few partitions at a time have both their old and their new files. */
  private static final int SWAPS_AT_ONCE = 32;

  /** How long an object store gets to finish a copy that it has begun. */
  private static final Duration COPY_GRACE = Duration.ofSeconds(5);

  private static final String WORK_FOLDER = "_restate-";

  private final TableAccess access;
  private final Location notes;

  /** What an attempt is about to do. All places are URIs. */
  private record Note(String table, String source, List<Swap> swaps) {}

  private record Swap(List<String> in, List<String> out) {}

  public SwapJournal(TableAccess access) {
    this.access = access;
    this.notes = access.folders().state().child("swaps");
  }

  /** One attempt's swaps, whose new files are ready to be renamed into their partitions. */
  public final class Pending {
    private final PartitionFolders table;
    private final List<FileSwap> swaps;
    private final Location source;
    private final Location note;

    private Pending(PartitionFolders table, List<FileSwap> swaps, Location source, Location note) {
      this.table = table;
      this.swaps = swaps;
      this.source = source;
      this.note = note;
    }

    /** Returns the folder in which the new files wait. */
    public Location source() {
      return source;
    }

    public void apply() {
      for (List<FileSwap> some : Lists.partition(swaps, SWAPS_AT_ONCE)) {
        access.lockCheck().run();
        some.stream().filter(swap -> !swap.in().isEmpty()).forEach(this::makeFolder);
        Folders.forEach(some, any -> source, this::moveIn);
        discard(
            some.stream().flatMap(swap -> swap.out().stream()).map(FileEntry::location).toList(),
            source);
      }
      source.delete();
      note.delete();
    }

    private void makeFolder(FileSwap swap) {
      if (!ObjectStore.holds(table.root())) {
        FolderRights.makeBelow(table.root(), table.folderOf(swap.partition()));
      }
    }

    private void moveIn(FileSwap swap) {
      for (FileSwap.NewFile file : swap.in()) {
        source.child(file.staged()).renameUnlessTaken(target(table, swap, file));
      }
    }
  }

  /**
   * Notes the swaps, and brings their new files to a hidden folder below the table's. Readers see
   * nothing of that. An object store copies on each rename, so there they stay where they are.
   *
   * @param staged the folder that has the new files, and nothing else
   */
  public Pending begin(
      Attempt attempt, PartitionFolders table, Location staged, List<FileSwap> swaps) {
    Location root = table.root();
    boolean adds = swaps.stream().anyMatch(swap -> !swap.in().isEmpty());
    boolean stays =
        ObjectStore.holds(root) && (!adds || Folders.onSameStore(root, staged.uri()).isPresent());
    Location source = stays ? staged : root.child(WORK_FOLDER + attempt.id());
    Location note = notes.child(attempt.id() + ".json");
    List<Swap> noted = new ArrayList<>();
    for (FileSwap swap : swaps) {
      if (!swap.in().isEmpty() && !swap.out().isEmpty()) {
        noted.add(
            new Swap(
                Lists.transform(swap.in(), file -> target(table, swap, file).uri()),
                Lists.transform(swap.out(), file -> file.location().uri())));
      }
    }
    attempt.onClose(
        () -> {
          source.deleteQuietly();
          note.deleteQuietly();
        });
    note.create(Json.bytes(new Note(root.uri(), source.uri(), noted)));
    if (!stays) {
      // A run that woke after its note was settled may have left a folder that no note names.
      deleteWorkFolders(root);
      if (adds) {
        Folders.move(staged, source);
      } else {
        source.makeFolder();
      }
      if (!ObjectStore.holds(root)) {
        FolderRights.copyFrom(root, Folders.tree(source));
      }
    }
    return new Pending(table, swaps, source, note);
  }

  /** Ends the swaps of earlier attempts, so that each partition has its old files or its new. */
  public void settle() {
    for (FileEntry file : access.listEarlier(notes)) {
      Location place = file.location();
      if (!place.isDraft()) {
        place
            .readIfExists()
            .map(bytes -> place.attempt("read", () -> Json.MAPPER.readValue(bytes, Note.class)))
            .ifPresent(this::settle);
      }
      place.delete();
    }
  }

  private void settle(Note note) {
    Location root = open(note.table());
    open(note.source()).delete();
    deleteWorkFolders(root);
    if (ObjectStore.holds(root)) {
      access.platform().sleep(COPY_GRACE);
    }
    List<Location> unwanted = new ArrayList<>();
    for (Swap swap : note.swaps()) {
      List<Location> landed = existing(swap.in());
      List<Location> old = existing(swap.out());
      if (landed.size() == swap.in().size()) {
        unwanted.addAll(old);
      } else if (old.size() == swap.out().size()) {
        unwanted.addAll(landed);
      }
    }
    if (!unwanted.isEmpty()) {
      Location own = root.child(WORK_FOLDER + access.platform().randomId());
      FolderRights.makeBelow(root, own);
      try {
        discard(unwanted, own);
      } finally {
        own.deleteQuietly();
      }
    }
  }

  /** Deletes the folders in which earlier attempts kept files, even if their notes are lost. */
  public void deleteWorkFolders(Location root) {
    List<String> earlier =
        root.names().stream().filter(name -> name.startsWith(WORK_FOLDER)).toList();
    access.lockCheck().run();
    earlier.forEach(name -> root.child(name).delete());
  }

  /**
   * Takes files out of the table. A later run may use a name that Hive gave again, but never one
   * that restate gave. So Hive's files are moved to the work folder, which fails once a later run
   * has deleted that.
   */
  private void discard(List<Location> files, Location work) {
    if (files.isEmpty()) {
      return;
    }
    // On an object store, a new file can land after a later run has decided to keep the old ones.
    access.lockCheck().run();
    Folders.forEach(
        files,
        file -> file,
        file -> {
          if (DataFileName.parse(file.name()).isPresent() || ObjectStore.holds(file)) {
            file.delete();
          } else if (!Folders.renamed(file, work.child(access.platform().randomId() + ".old"))
              && file.exists()) {
            // The file may be on another disk, or in another encryption zone.
            access.lockCheck().run();
            file.delete();
          }
        });
  }

  private List<Location> existing(List<String> uris) {
    return uris.stream().map(this::open).filter(Location::exists).toList();
  }

  private Location open(String uri) {
    return access.folders().storage().open(Address.ofUri(uri));
  }

  private static Location target(PartitionFolders table, FileSwap swap, FileSwap.NewFile file) {
    return table.folderOf(swap.partition()).child(file.name());
  }
}
