package restate.storage;

import com.google.common.base.Suppliers;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Has this machine's workers sum files. A sum is kept for the run, while its file looks the same.
 */
final class WorkerChecksums implements ChecksumDelegate {
  private final Map<Location, Supplier<Optional<Known>>> sums = new ConcurrentHashMap<>();

  private record Known(FileEntry file, String sha256) {}

  /**
   * Returns at once. A caller that needs a sum before a worker has begun it works it out itself.
   */
  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // Whoever asks for the sum meets the fault again.
  public void prefetch(Stream<Location> files) {
    for (Location file : files.toList()) {
      Supplier<Optional<Known>> sum =
          Suppliers.memoize(() -> file.stat().map(WorkerChecksums::sum));
      if (sums.putIfAbsent(file, sum) == null) {
        Workers.start(sum);
      }
    }
  }

  @Override
  public Optional<String> sha256(Location file) {
    return Optional.ofNullable(sums.get(file))
        .flatMap(Supplier::get)
        .filter(found -> found.file().isUnchanged())
        .map(Known::sha256);
  }

  private static Known sum(FileEntry file) {
    return new Known(file, Checksum.of(file.location(), Checksum.Kind.SHA_256));
  }
}
