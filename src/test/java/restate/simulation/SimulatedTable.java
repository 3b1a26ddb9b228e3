package restate.simulation;

import com.google.common.collect.ImmutableList;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import restate.config.TableSettings;
import restate.testing.TestFiles;
import restate.testing.TestSettings;

/** The kinds of table that are simulated. */
enum SimulatedTable {
  STAGED("route: staged"),
  DIRECT("route: direct"),
  /** Each run takes either route. */
  BOTH_ROUTES("route: direct", "route: staged"),
  FILES("layout: files");

  /**
   * A day is coarser than the hours that the ledger counts, and the ledger has no column's values.
   */
  static final String OWN_KEYS = "partition-by: [{name: dt, time: yyyy-MM-dd}, k]\n";

  private static final Map<String, TableSettings> SETTINGS = new ConcurrentHashMap<>();

  private final ImmutableList<String> routes;

  SimulatedTable(String... routes) {
    this.routes = ImmutableList.copyOf(routes);
  }

  /**
   * Returns the settings for each route that the table takes. The first one writes its own files,
   * if any does.
   */
  List<TableSettings> settings(String yaml) {
    String keys = this == FILES ? OWN_KEYS : "";
    return routes.stream()
        .map(route -> read("state: mem://store/state\n" + route + "\n" + keys + yaml))
        .toList();
  }

  /** Does the same, with random choices for the keys that change the protocol. */
  List<TableSettings> settings(Random random) {
    return settings(
        "retention: {table: "
            + (random.nextBoolean() ? 2 : 4)
            + "h}\n"
            + (this != FILES && random.nextInt(3) == 0 ? OWN_KEYS : "")
            + (this != FILES && random.nextBoolean() ? "replace: drop\n" : "replace: overwrite\n")
            + (random.nextBoolean()
                ? "unique: {key: k, within: " + (1 + random.nextInt(2)) + "h}"
                : ""));
  }

  /** Returns the settings of a table for the rows of {@link FeedFile}, with these other keys. */
  static TableSettings read(String yaml) {
    return SETTINGS.computeIfAbsent(
        yaml,
        any ->
            TestFiles.unchecked(
                () -> {
                  Path folder = Files.createTempDirectory("simulation");
                  Path file =
                      TestFiles.write(
                          folder.resolve("restate.yaml"),
                          "table: events\nlanding: mem://store/landing\ncolumns: {id: string, event_time: timestamp, k: string}\n"
                              + (yaml.contains("layout: iceberg") ? "" : "stored-as: orc\n")
                              + yaml);
                  TableSettings settings = TestSettings.read(folder).table();
                  Files.delete(file);
                  Files.delete(folder);
                  return settings;
                }));
  }
}
