package restate.simulation;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Files in memory, with HDFS's promises: a rename is atomic, and never overwrites. */
final class MemoryStore {
  private final LongSupplier clock;
  private final boolean renamesByCopying;
  private final Map<String, Consumer<byte[]>> ledgerListeners = new HashMap<>();
  private final NavigableMap<String, Node> nodes = new TreeMap<>();

  /** A file, or a folder if it has no bytes. */
  @SuppressWarnings("ArrayRecordComponent") // Nodes are never compared.
  record Node(byte @Nullable [] bytes, long modified) {}

  MemoryStore(LongSupplier clock) {
    this(clock, false);
  }

  MemoryStore(LongSupplier clock, boolean renamesByCopying) {
    this.clock = clock;
    this.renamesByCopying = renamesByCopying;
  }

  /** Returns true if a file is moved into a partition as on S3, by a copy and then a delete. */
  boolean renamesByCopying() {
    return renamesByCopying;
  }

  /** The listener hears of each entry of that ledger at the moment when it comes to exist. */
  void listenToLedger(String state, Consumer<byte[]> listener) {
    ledgerListeners.put(state, listener);
  }

  synchronized Optional<Node> get(String path) {
    return Optional.ofNullable(nodes.get(path));
  }

  synchronized SortedMap<String, Node> children(String folder) {
    return new TreeMap<>(
        Maps.filterKeys(below(folder), path -> path.indexOf('/', folder.length() + 1) < 0));
  }

  synchronized void write(String path, byte[] bytes) {
    makeFolder(parent(path));
    nodes.put(path, new Node(bytes, clock.getAsLong()));
  }

  /** Creates an empty file, and returns false if it exists and may not be overwritten. */
  synchronized boolean begin(String path, boolean overwrite) {
    boolean free = overwrite || !nodes.containsKey(path);
    if (free) {
      write(path, new byte[0]);
    }
    return free;
  }

  /** Fills a file that is being written, unless it has been deleted meanwhile. */
  synchronized boolean complete(String path, byte[] bytes) {
    return nodes.replace(path, new Node(bytes, clock.getAsLong())) != null;
  }

  synchronized void makeFolder(String path) {
    if (!path.isEmpty() && nodes.putIfAbsent(path, new Node(null, 0)) == null) {
      makeFolder(parent(path));
    }
  }

  synchronized boolean touch(String path, long time) {
    return nodes.computeIfPresent(path, (key, node) -> new Node(node.bytes(), time)) != null;
  }

  /** Copies a file, unless it is missing or the target exists. No folder need exist. */
  synchronized boolean copy(String from, String to) {
    boolean possible = nodes.containsKey(from) && !nodes.containsKey(to);
    if (possible) {
      write(to, nodes.get(from).bytes());
    }
    return possible;
  }

  synchronized boolean rename(String from, String to) {
    if (!nodes.containsKey(from) || nodes.containsKey(to) || !nodes.containsKey(parent(to))) {
      return false;
    }
    Node file = nodes.remove(from);
    nodes.put(to, file);
    backUp(from).forEach((path, node) -> nodes.put(to + path.substring(from.length()), node));
    below(from).clear();
    if (to.contains("/ledger/") && to.endsWith(".json")) {
      ledgerListeners.get(to.substring(0, to.indexOf("/ledger/"))).accept(file.bytes());
    }
    return true;
  }

  @CanIgnoreReturnValue
  synchronized boolean delete(String path) {
    below(path).clear();
    return nodes.remove(path) != null;
  }

  synchronized Map<String, Node> backUp(String folder) {
    return new TreeMap<>(below(folder));
  }

  synchronized void restore(String folder, Map<String, Node> backup) {
    below(folder).clear();
    nodes.putAll(backup);
  }

  private SortedMap<String, Node> below(String folder) {
    return nodes.subMap(folder + "/", folder + "0");
  }

  private static String parent(String path) {
    return path.substring(0, path.lastIndexOf('/'));
  }
}
