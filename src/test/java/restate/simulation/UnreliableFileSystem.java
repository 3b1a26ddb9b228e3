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
    boolean changesTable = changes && path.startsWith(World.WAREHOUSE);
    Faults.Kind fault = process.step(changesTable || (changes && path.contains("/swaps/")));
    if (fault == Faults.Kind.REFUSAL) {
      process.log("fails on " + path);
      throw new IOException("The store is out of order");
    }
    T result = operation.apply(path);
    if (changesTable) {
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
    if (!target.startsWith(World.WAREHOUSE)) {
      return super.rename(from, to);
    }
    ownFolders.add(target);
    if (!store.renamesByCopying() || !target.contains("=")) {
      return call(
          to,
          true,
          any ->
              logged(
                  "moves " + from.getName() + " to ",
                  to,
                  store.rename(from.toUri().getPath(), target)));
    }
    boolean copied =
        call(to, true, any -> logged("copies to ", to, store.copy(from.toUri().getPath(), target)));
    if (copied) {
      call(from, true, store::delete);
    }
    return copied;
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

  private boolean logged(String action, Path file, boolean done) {
    if (done) {
      process.log(action + file.toUri().getPath().replace("event_", ""));
    }
    return done;
  }
}
