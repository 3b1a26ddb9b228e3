package restate.simulation;

import java.io.IOException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** One process's view of a {@link MemoryStore}. Each call is one of its steps, and may fail. */
final class UnreliableFileSystem extends MemoryFileSystem {
  private static final String NOTES = "/swaps/";

  private final MemoryStore store;
  private final SimulatedProcess process;
  private final Sabotage sabotage;
  private final Runnable afterChange;
  private final Set<String> ownFolders = new HashSet<>();
  private FileStatus @Nullable [] firstListing;

  /** The callback runs whenever a file of the table has changed. */
  UnreliableFileSystem(
      MemoryStore store, SimulatedProcess process, Sabotage sabotage, Runnable afterChange) {
    super(store);
    this.store = store;
    this.process = process;
    this.sabotage = sabotage;
    this.afterChange = afterChange;
  }

  @Override
  <T> T call(Path file, boolean changes, Function<String, T> operation) throws IOException {
    String path = file.toUri().getPath();
    Faults.Step change =
        path.startsWith(World.WAREHOUSE) || path.contains(NOTES)
            ? Faults.Step.TABLE_CHANGE
            : Faults.Step.CHANGE;
    Faults.Kind fault = process.step(changes ? change : Faults.Step.ANY);
    if (fault == Faults.Kind.REFUSAL || fault == Faults.Kind.DELAY) {
      process.log("fails on " + path);
      throw new IOException("The store is out of order");
    }
    T result = operation.apply(path);
    if (changes && isDataFile(path)) {
      afterChange.run();
    }
    if (fault == Faults.Kind.LOST_REPLY) {
      process.log("gets no reply about " + path);
      throw new IOException("The store did not answer");
    }
    return result;
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    String target = to.toUri().getPath();
    if (sabotage == Sabotage.NO_NOTE && target.contains(NOTES)) {
      return true;
    }
    if (!target.startsWith(World.WAREHOUSE)) {
      return super.rename(from, to);
    }
    String source = from.toUri().getPath();
    ownFolders.add(target);
    if (store.renamesByCopying() && isDataFile(target)) {
      return call(to, true, any -> logged("copies to ", to, store.copy(source, target)))
          && removeCopied(from);
    }
    return call(
        isDataFile(source) ? from : to,
        true,
        any -> {
          if (sabotage == Sabotage.UNFENCED_REMOVAL && isDataFile(source)) {
            store.makeFolder(to.getParent().toUri().getPath());
          }
          return logged("moves " + from.getName() + " to ", to, store.rename(source, target));
        });
  }

  @Override
  public FileStatus getFileStatus(Path file) throws IOException {
    boolean pretends = sabotage == Sabotage.ALL_SEEM_LANDED && file.getName().endsWith("rows.orc");
    return pretends ? new FileStatus(1, false, 1, 0, 0, file) : super.getFileStatus(file);
  }

  @Override
  public boolean delete(Path file, boolean recursive) throws IOException {
    String path = file.toUri().getPath();
    if (!recursive || !path.startsWith(World.WAREHOUSE)) {
      return super.delete(file, recursive);
    }
    if (sabotage == Sabotage.SOURCE_STAYS
        && file.getName().startsWith("_")
        && !ownFolders.contains(path)) {
      return true;
    }
    return call(file, true, any -> logged("deletes ", file, store.delete(path)));
  }

  @Override
  public FileStatus[] listStatus(Path folder) throws IOException {
    FileStatus[] listing = super.listStatus(folder);
    if (sabotage == Sabotage.STALE_LISTING && folder.toString().endsWith(World.LANDING)) {
      firstListing = firstListing == null ? listing : firstListing;
      return firstListing;
    }
    return listing;
  }

  /** The delete succeeds even if another process has been quicker. */
  private boolean removeCopied(Path file) throws IOException {
    call(file, true, store::delete);
    return true;
  }

  private static boolean isDataFile(String path) {
    return path.startsWith(World.WAREHOUSE) && (path.endsWith(".orc") || path.endsWith("_0"));
  }

  private boolean logged(String action, Path file, boolean done) {
    if (done) {
      process.log(action + file.toUri().getPath().replace("event_", ""));
    }
    return done;
  }
}
