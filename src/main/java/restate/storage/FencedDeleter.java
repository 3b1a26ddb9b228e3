package restate.storage;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import restate.error.ErrorCode;
import restate.error.Failure;

/**
 * Deletes files that another run may have written. It looks first, checks the lock second and
 * deletes last, so a run that has lost its lock removes nothing of its successor's. A run needs no
 * such care for what it has made itself under a name of its own.
 *
 * @param lockCheck throws a {@link Failure} if the table's lock has been lost
 */
public record FencedDeleter(Runnable lockCheck) {
  /** For a folder that no other run uses, and for files that any run can do without. */
  public static final FencedDeleter UNLOCKED = new FencedDeleter(() -> {});

  /** Deletes a folder's chosen entries, and fails if one of them stays. */
  public void deleteIn(Location folder, Predicate<FileEntry> which) {
    listEarlier(folder, which).forEach(Location::delete);
  }

  /** Deletes a folder's chosen entries, and ignores those that cannot be deleted. */
  public void deleteQuietlyIn(Location folder, Predicate<FileEntry> which) {
    listEarlier(folder, which).forEach(Location::deleteQuietly);
  }

  /** Deletes the drafts that killed writers left in a folder. */
  public void deleteDrafts(Location folder) {
    deleteQuietlyIn(folder, entry -> entry.location().isDraft());
  }

  /**
   * Does the same. If the lock is lost, this run's own drafts still go, as no later run may look.
   */
  public void deleteDrafts(Location folder, Stream<Location> own) {
    try {
      deleteDrafts(folder);
    } catch (Failure lost) {
      own.forEach(Location::deleteQuietly);
      throw lost;
    }
  }

  /**
   * Deletes a file, if there is one, whose name a later run may use too. The lock can be lost just
   * after any check, so the file is first set aside, and put back if a second check fails.
   */
  public void delete(Location file) {
    if (!file.exists()) {
      return;
    }
    lockCheck.run();
    Location aside = file.parent().newDraftName();
    file.renameUnlessTaken(aside);
    try {
      lockCheck.run();
    } catch (Failure lost) {
      aside.renameUnlessTaken(file);
      throw lost;
    }
    aside.delete();
  }

  /** Does the same, but fails only if the lock is lost. */
  public void deleteQuietly(Location file) {
    try {
      delete(file);
    } catch (Failure e) {
      if (e.code() != ErrorCode.STORAGE_FAILED) {
        throw e;
      }
    }
  }

  /** Writes a complete file in place of any older one, and clears its folder of drafts. */
  public void replace(Location file, Location.Content content) {
    deleteDrafts(file.parent());
    Location draft = file.parent().draft(content);
    try {
      delete(file);
      draft.renameUnlessTaken(file);
    } finally {
      draft.deleteQuietly();
    }
  }

  private List<Location> listEarlier(Location folder, Predicate<FileEntry> which) {
    List<Location> found = folder.list().stream().filter(which).map(FileEntry::location).toList();
    if (!found.isEmpty()) {
      lockCheck.run();
    }
    return found;
  }
}
