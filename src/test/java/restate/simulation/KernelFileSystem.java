package restate.simulation;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * A {@link MemoryStore} as Delta Kernel opens it. Each call is a step of the process that makes it.
 */
final class KernelFileSystem extends MemoryFileSystem {
  private static final AtomicReference<MemoryStore> STORE = new AtomicReference<>();

  KernelFileSystem() {
    super(requireNonNull(STORE.get()));
  }

  /** Has Hadoop open this store for the scheme {@code mem} from now on. */
  static void serve(MemoryStore store) {
    Configuration.addDefaultResource("simulation-site.xml");
    STORE.set(store);
  }

  @Override
  <T> T call(Path file, boolean changes, Function<String, T> operation) throws IOException {
    Optional.ofNullable(SimulatedProcess.current()).ifPresent(SimulatedProcess::step);
    return super.call(file, changes, operation);
  }
}
