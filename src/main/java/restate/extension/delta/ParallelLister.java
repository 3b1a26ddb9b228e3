package restate.extension.delta;

import com.google.common.collect.ImmutableMap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import restate.archive.landing.SparkSinkLog;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.storage.Workers;

/**
 * Lists and processes the files below a folder in parallel. For a remote store it uses more threads
 * than cores, because each thread mostly waits.
 */
record ParallelLister(Location root) {
  private static final int THREADS = 32;

  /**
   * Returns all files, keyed by relative path. It skips hidden names: those that start with a dot,
   * or start with an underscore and are not partition folders.
   */
  SortedMap<String, FileEntry> files() {
    return files(sink -> {});
  }

  /** Returns those files, without any that the log of a Spark streaming sink has not committed. */
  SortedMap<String, FileEntry> committedFiles() {
    Map<String, SparkSinkLog> logs = new HashMap<>();
    SparkSinkLog.above(root).ifPresent(log -> logs.put("", log));
    SortedMap<String, FileEntry> files =
        files(sink -> logs.put(sink, new SparkSinkLog(root.child(sink))));
    logs.forEach(
        (sink, log) ->
            log.uncommitted(
                    files.subMap(sink, sink + Character.MAX_VALUE).keySet().stream()
                        .map(path -> path.substring(sink.length()))
                        .toList())
                .forEach(path -> files.remove(sink + path)));
    return files;
  }

  /** Also reports each folder that has a sink's log, by its path with a slash at the end. */
  private SortedMap<String, FileEntry> files(Consumer<String> sinks) {
    SortedMap<String, FileEntry> files = new TreeMap<>();
    for (List<String> level = List.of(""); !level.isEmpty(); ) {
      List<List<FileEntry>> listings =
          map(level, path -> (path.isEmpty() ? root : root.child(path)).list());
      List<String> below = new ArrayList<>();
      for (int i = 0; i < level.size(); i++) {
        for (FileEntry entry : listings.get(i)) {
          if (entry.name().equals(SparkSinkLog.NAME)) {
            sinks.accept(level.get(i));
          }
          if (entry.name().matches("\\..*|_[^=]*")) {
            continue;
          }
          if (entry.isFolder()) {
            below.add(level.get(i) + entry.name() + "/");
          } else {
            files.put(level.get(i) + entry.name(), entry);
          }
        }
      }
      level = below;
    }
    return files;
  }

  /** Applies the function to the keys in parallel, and keeps their order. */
  <K, V> Map<K, V> toMap(Set<K> keys, Function<K, V> work) {
    return ImmutableMap.copyOf(map(keys, key -> Map.entry(key, work.apply(key))));
  }

  /** Applies the function to the items in parallel, and returns the results in order. */
  <A, B> List<B> map(Collection<A> items, Function<A, B> work) {
    ExecutorService pool =
        Executors.newFixedThreadPool(root.onDisk().isPresent() ? Workers.COUNT : THREADS);
    try {
      return Workers.map(items, work, pool);
    } finally {
      pool.shutdownNow();
    }
  }
}
