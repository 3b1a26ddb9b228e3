package restate.source;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import restate.failure.Refusal;
import restate.failure.Wording;
import restate.ledger.Change;
import restate.ledger.PeriodHistory;
import restate.ledger.Version;
import restate.storage.Listed;
import restate.storage.Location;
import restate.time.ProcessTime;

/** The exact bytes of every file of every version, at {@code archive/<period>/<sha256>}. */
public final class Archive {
  private static final String SKIPPED = "skipped";

  private final Location folder;
  private final boolean preview;
  private final Set<Location> created = new HashSet<>();

  /** Bytes with a checked sum, and where to read them. */
  public record Copy(String sha256, long size, Location location) {}

  /** A preview writes nothing, and its copies are the originals. */
  public Archive(Location state, boolean preview) {
    this.folder = state.child("archive");
    this.preview = preview;
  }

  public Location location(ProcessTime period, String sha256) {
    return folder.child(period + "/" + sha256);
  }

  /** Empty if the file changed while it was read. */
  public Optional<Copy> take(ProcessTime period, LandingFile file) {
    return take(folder.child(period.digits()), file);
  }

  /** Keeps a file that is not to be loaded. */
  public Optional<Copy> setAside(LandingFile file) {
    return take(folder.child(SKIPPED), file);
  }

  /** Reads the archived copy through, to see that it is what its name says. */
  public boolean holds(ProcessTime period, String sha256) {
    return isIntact(location(period, sha256));
  }

  /** A recorded file: from the archive, or else from landing if it is still there unchanged. */
  public Copy require(ProcessTime period, Version.SourceFile file, Optional<Location> landing) {
    Location archived = location(period, file.sha256());
    if (isIntact(archived)) {
      return new Copy(file.sha256(), file.size(), archived);
    }
    return landing
        .flatMap(root -> root.child(file.name()).look())
        .filter(listed -> !listed.isFolder() && listed.size() == file.size())
        .flatMap(listed -> take(period, LandingFile.given(file.name(), listed)))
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
                        archived.exists() ? "damaged" : "missing",
                        period)));
  }

  /** Removes what this run archived for a period that it then refused. */
  public void discardUnused(ProcessTime period, PeriodHistory history) {
    Set<Location> needed =
        Stream.concat(
                history.versions().stream().map(PeriodHistory.Committed::version),
                history.unfinished().stream().map(Change::version))
            .flatMap(version -> version.files().stream())
            .map(file -> location(period, file.sha256()))
            .collect(toSet());
    Location shelf = folder.child(period.digits());
    created.stream()
        .filter(copy -> copy.parent().equals(shelf) && !needed.contains(copy))
        .forEach(Location::discard);
  }

  private Optional<Copy> take(Location shelf, LandingFile file) {
    Listed source = file.listed();
    if (preview) {
      return file.checksum().map(sha256 -> new Copy(sha256, source.size(), source.location()));
    }
    shelf.discardDrafts();
    try {
      return file.unlessChanged(() -> draft(shelf, source))
          .map(
              draft -> {
                Location target = shelf.child(draft.sha256());
                if (!isIntact(target)) {
                  target.delete();
                  draft.location().renameUnlessTaken(target);
                  created.add(target);
                }
                return new Copy(draft.sha256(), draft.size(), target);
              });
    } finally {
      shelf.discardDrafts();
    }
  }

  private static Copy draft(Location shelf, Listed source) {
    AtomicReference<String> sha256 = new AtomicReference<>();
    Location draft = shelf.draft(out -> sha256.set(Checksum.copy(source.location(), out, shelf)));
    // HDFS lists a file that is still open as shorter than it reads.
    long size = draft.look().orElseThrow().size();
    return new Copy(requireNonNull(sha256.get()), size, draft);
  }

  private static boolean isIntact(Location copy) {
    return copy.exists() && Checksum.of(copy).equals(copy.name());
  }
}
