package restate.command.load.watch;

import com.google.common.base.Stopwatch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Gives each table a turn whenever it is due, on one thread, until it is asked to stop. */
public final class Watcher {
  private static final Duration TICK = Duration.ofMillis(100);
  private static final Duration CONFIGURATION_INTERVAL = Duration.ofSeconds(1);

  private final Configurations configurations;
  private final Map<String, WatchedTable> tables = new TreeMap<>();

  /** The time of this package, which no change of the clock can move. */
  private final Stopwatch uptime = Stopwatch.createStarted();

  private Duration configurationsDue = Duration.ZERO;
  private boolean foldersChanged;

  public Watcher(Configurations configurations) {
    this.configurations = configurations;
  }

  public void run() {
    try (FolderEvents events = new FolderEvents()) {
      while (!configurations.isStopping()) {
        if (uptime.elapsed().compareTo(configurationsDue) >= 0) {
          findTables();
        }
        tables.values().forEach(this::offerTurn);
        if (foldersChanged) {
          Set<Path> folders = new HashSet<>();
          tables.values().forEach(table -> folders.addAll(table.folders()));
          events.follow(folders);
          foldersChanged = false;
        }
        Set<Path> changed = configurations.isStopping() ? Set.of() : events.await(TICK);
        if (!changed.isEmpty()) {
          tables.values().forEach(table -> table.notice(changed));
        }
      }
    }
  }

  private void offerTurn(WatchedTable table) {
    if (table.isDue() && !configurations.isStopping()) {
      foldersChanged |= table.takeTurn(tables.size());
    }
  }

  private void findTables() {
    List<String> files = configurations.files();
    foldersChanged |= tables.keySet().retainAll(Set.copyOf(files));
    for (String file : files) {
      tables
          .computeIfAbsent(file, name -> new WatchedTable(name, configurations, uptime))
          .checkConfiguration();
    }
    configurationsDue = uptime.elapsed().plus(CONFIGURATION_INTERVAL);
  }
}
