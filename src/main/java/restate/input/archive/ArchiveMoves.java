package restate.input.archive;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.input.landing.LandingFile;
import restate.model.ProcessTime;
import restate.storage.FencedDeleter;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.RemoteChecksums;

/**
 * Landing files that enter the archive by a rename, so that their bytes are not copied. Each file
 * is read in landing and stays there until its intent is recorded. If it were moved sooner, a crash
 * would leave it in neither landing nor the ledger.
 */
public final class ArchiveMoves {
  private final Map<ProcessTime, List<Move>> waiting = new HashMap<>();

  private final FencedDeleter deleter;

  private record Move(LandingFile file, Location target) {}

  ArchiveMoves(FencedDeleter deleter) {
    this.deleter = deleter;
  }

  /** Returns the period's files that have changed since their checksums were taken. */
  public List<LandingFile> changed(ProcessTime period) {
    return of(period).stream().map(Move::file).filter(f -> !f.listed().isUnchanged()).toList();
  }

  public void forget(ProcessTime period) {
    waiting.remove(period);
  }

  /** Tries the rename on an empty file, so that a missing permission shows before the intent. */
  public void tryRename(ProcessTime period) {
    for (Move move : Iterables.limit(of(period), 1)) {
      String name = ".restate-" + UUID.randomUUID();
      Location from = move.file().listed().location().parent().child(name);
      Location to = move.target().parent().child(name);
      try {
        from.create(new byte[0]);
        to.parent().makeFolder();
        from.renameUnlessTaken(to);
      } finally {
        from.deleteQuietly();
        to.deleteQuietly();
      }
    }
  }

  public void carryOut(ProcessTime period) {
    of(period).forEach(this::carryOut);
    forget(period);
  }

  void add(ProcessTime period, LandingFile file, Location target) {
    waiting.computeIfAbsent(period, key -> new ArrayList<>()).add(new Move(file, target));
  }

  private List<Move> of(ProcessTime period) {
    return waiting.getOrDefault(period, List.of());
  }

  private void carryOut(Move move) {
    FileEntry source = move.file().listed();
    Location target = move.target();
    if (!ArchiveFolder.makeRoomFor(target, RemoteChecksums.NONE, deleter)) {
      return;
    }
    boolean moved = source.isUnchanged() && source.location().renameUnlessTaken(target);
    if (moved && source.at(target).isUnchanged()) {
      return;
    }
    if (moved) {
      target.renameUnlessTaken(source.location());
    }
    throw new Failure(
        ErrorCode.STORAGE_FAILED,
        Wording.printable(move.file().name())
            + " changed just after it was read. No rows were changed.\nLoad it as it is now:"
            + " restate reprocess --process-time "
            + target.parent().name());
  }
}
