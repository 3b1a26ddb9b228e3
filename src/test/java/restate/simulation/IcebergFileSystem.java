package restate.simulation;

import java.io.IOException;
import java.util.function.Function;
import org.apache.hadoop.fs.Path;

/**
 * One process's view of a store that has Iceberg tables. Iceberg gives its files random names, and
 * reads some on threads of its own. So that a seed replays, no call whose turn or number depends on
 * those is a step: reads of manifests and data files, and the tidying of folders and of files that
 * are gone.
 */
final class IcebergFileSystem extends MemoryFileSystem {
  private final MemoryStore store;
  private final SimulatedProcess process;
  private final UnreliableFileSystem unreliable;
  private final Runnable afterDeletion;

  IcebergFileSystem(MemoryStore store, SimulatedProcess process, Runnable afterDeletion) {
    super(store);
    this.store = store;
    this.process = process;
    this.unreliable = new UnreliableFileSystem(store, process, Sabotage.NONE, () -> {});
    this.afterDeletion = afterDeletion;
  }

  @Override
  <T> T call(Path file, boolean changes, Function<String, T> operation) throws IOException {
    String path = file.toUri().getPath();
    boolean isStep =
        !path.startsWith(World.WAREHOUSE)
            || (changes
                ? file.getName().contains(".")
                : path.contains("snap-") || path.endsWith(".json"));
    if (isStep) {
      return unreliable.call(file, changes, operation);
    }
    if (changes && process.isKilled()) {
      process.step();
    }
    return operation.apply(path);
  }

  @Override
  public boolean delete(Path file, boolean recursive) throws IOException {
    String path = file.toUri().getPath();
    if (!path.startsWith(World.WAREHOUSE)) {
      return super.delete(file, recursive);
    }
    try {
      return store.get(path).isPresent() && super.delete(file, recursive);
    } finally {
      afterDeletion.run();
    }
  }
}
