package restate.command.load.watch;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.nio.file.StandardWatchEventKinds;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import restate.error.Failure;
import restate.error.Pause;

/**
 * The operating system's news of files that come to local folders or leave them. It only brings a
 * listing forward, so nothing is lost where there is none.
 */
final class FolderEvents implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FolderEvents.class);

  private final Map<Path, WatchKey> keys = new HashMap<>();
  private final Set<Path> changed = new HashSet<>();
  private @Nullable WatchService service;

  FolderEvents() {
    try {
      service = FileSystems.getDefault().newWatchService();
    } catch (IOException e) {
      LOG.debug("There are no file events", e);
    }
  }

  /**
   * Follows just these folders. A new one counts as changed, as a file may have just come to it.
   */
  void follow(Set<Path> folders) {
    for (Path folder : Set.copyOf(keys.keySet())) {
      if (!folders.contains(folder)) {
        keys.remove(folder).cancel();
      }
    }
    // A folder may have been deleted, or cancelled under another of its names.
    keys.values().removeIf(key -> !key.isValid());
    folders.stream().filter(folder -> !keys.containsKey(folder)).forEach(this::register);
  }

  /** Waits at most this long for a change, and returns the folders that have changed. */
  Set<Path> await(Duration limit) {
    if (service == null) {
      Pause.sleep(limit);
      return Set.of();
    }
    try {
      Set<WatchKey> signalled = new HashSet<>();
      WatchKey key = service.poll(limit.toMillis(), TimeUnit.MILLISECONDS);
      for (; key != null; key = service.poll()) {
        signalled.add(key);
      }
      for (WatchKey one : signalled) {
        one.pollEvents();
        one.reset();
      }
      if (!signalled.isEmpty()) {
        changed.addAll(Maps.filterValues(keys, signalled::contains).keySet());
      }
    } catch (InterruptedException e) {
      throw Failure.interrupted(e);
    }
    Set<Path> folders = Set.copyOf(changed);
    changed.clear();
    return folders;
  }

  @Override
  public void close() {
    IOUtils.closeStream(service);
  }

  private void register(Path folder) {
    try {
      if (service != null) {
        keys.put(
            folder,
            folder.register(
                service,
                StandardWatchEventKinds.ENTRY_CREATE,
                StandardWatchEventKinds.ENTRY_DELETE));
        changed.add(folder);
      }
    } catch (IOException e) {
      LOG.debug("There are no file events for {}", folder, e);
    }
  }
}
