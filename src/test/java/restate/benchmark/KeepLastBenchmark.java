package restate.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.Stream;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Times {@code keep: last} against {@code keep: first} on Iceberg, with a heap of 512 MB. */
final class KeepLastBenchmark {
  private static final int ROWS = 5_000_000;
  private static final int PERIODS = 6;
  private static final int UPDATES_PER_HUNDRED = 20;
  private static final List<Side> SIDES =
      List.of(
          new Side("first", "keep: first"),
          new Side("last", "keep: last, by: play_time_ms, delete-when: \"event_type = 'DELETE'\""));

  private final Path root;
  private final int runs;
  private final PrintWriter out;
  private int keys;
  private int records;

  private record Side(String name, String settings) {}

  /** Some files, and the number of keys that the table has once they are loaded. */
  private record Delivery(String title, Path files, int keys) {}

  KeepLastBenchmark(Path root, int runs, PrintWriter out) {
    this.root = root;
    this.runs = runs;
    this.out = out;
  }

  void run() {
    compare(deliver("One period of 5,000,000 rows", 0, 1, ROWS, ROWS));
    keys = 0;
    int hourly = ROWS / PERIODS;
    compare(
        deliver("Six periods with 5,000,000 rows in all", 0, PERIODS, hourly, ROWS),
        deliver("A seventh that updates only itself", PERIODS, 1, hourly, 0),
        deliver("An eighth that updates the six before it", PERIODS + 1, 1, hourly, 4 * hourly));
  }

  /** Loads the deliveries one after another into a new table. */
  private void compare(Delivery... deliveries) {
    List<Timings> timings = Stream.of(deliveries).map(one -> new Timings(one.title())).toList();
    for (int round = 0; round < runs; round++) {
      for (Side side : SIDES) {
        TestPipeline site = site(side);
        for (int at = 0; at < deliveries.length; at++) {
          timings.get(at).add("keep: " + side.name(), load(site, deliveries[at]));
        }
      }
    }
    timings.forEach(one -> one.print(out));
  }

  private TestPipeline site(Side side) {
    TestFiles.delete(root.resolve("site"));
    return new TestPipeline(root.resolve("site"))
        .named(side.name())
        .configure(
            TestPipeline.COLUMNS
                + "layout: iceberg\n"
                + "iceberg: {catalog: {type: jdbc, uri: 'jdbc:sqlite:catalog.db', warehouse: lake}}\n"
                + "unique: {key: device_id, within: 12h, "
                + side.settings()
                + "}");
  }

  private static double load(TestPipeline site, Delivery delivery) {
    TestFiles.copy(delivery.files(), site.path("landing"));
    double seconds =
        BenchmarkRunner.launch(site.path(""), Map.of("RESTATE_OPTS", "-Xmx512m"), "load");
    assertThat(site.ok("status").json().get("rows").asInt()).isEqualTo(delivery.keys());
    return seconds;
  }

  /**
   * Writes periods in which a fifth of the records update a key.
   *
   * @param reach how many of the keys before these periods may be updated
   */
  private Delivery deliver(String title, int first, int periods, int rows, int reach) {
    Path folder = root.resolve(title);
    SplittableRandom random = new SplittableRandom(first);
    int oldest = Math.max(keys - reach, 0);
    for (int period = first; period < first + periods; period++) {
      Path file = folder.resolve(Event.period(period) + ".txt");
      Instant start = Event.start(period);
      TestFiles.write(file, "");
      TestFiles.unchecked(() -> write(file, start, rows, oldest, random));
    }
    return new Delivery(title, folder, keys);
  }

  private Path write(Path file, Instant start, int rows, int oldest, SplittableRandom random)
      throws IOException {
    try (Writer lines = Files.newBufferedWriter(file)) {
      for (int row = 0; row < rows; row++) {
        boolean updates = keys > oldest && random.nextInt(100) < UPDATES_PER_HUNDRED;
        int key = updates ? random.nextInt(oldest, keys) : keys++;
        SplittableRandom bits = new SplittableRandom(key);
        lines
            .append(new UUID(bits.nextLong(), bits.nextLong()).toString())
            .append(updates ? "\tUPDATE\t" : "\tINSERT\t")
            .append(start.minusMillis(random.nextInt(3_600_000)).toString())
            .append("\t" + records++ + "\t" + random.nextInt(60_000) + "\n");
      }
    }
    return file;
  }
}
