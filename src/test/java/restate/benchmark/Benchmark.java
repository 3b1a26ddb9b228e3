package restate.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import restate.error.Wording;
import restate.storage.Workers;
import restate.testing.Event;
import restate.testing.TestFiles;

/** Runs each side of each piece of work in turn, and prints medians and ratios. */
@Command(name = "benchmark", mixinStandardHelpOptions = true)
public final class Benchmark implements Runnable {
  private static final int ROWS = 5_000_000;
  private static final String SMALL_HEAP = "-Xmx512m";

  @Parameters(description = "${COMPLETION-CANDIDATES}. Default: all.")
  private List<Work> works = new ArrayList<>();

  @Option(names = "--runs", description = "Of each side. Default: 3.")
  private int runs = 3;

  @Option(names = "--scale-runs", description = "Of each side of growth and scale. Default: 1.")
  private int scaleRuns = 1;

  @Option(names = "--routes", split = ",", description = "Default: staged,direct.")
  private List<String> routes = List.of("staged", "direct");

  @Option(names = "--formats", split = ",", description = "${COMPLETION-CANDIDATES}. Default: all.")
  private List<FeedFormat> formats = List.of(FeedFormat.values());

  @Option(names = "--iceberg-rows", description = "Of the large period. Default: 5000000.")
  private int icebergRows = ROWS;

  @Option(names = "--loads", description = "Of age and watch. Default: 10000.")
  private int loads = 10_000;

  private final PrintWriter out = new PrintWriter(System.out, true, UTF_8);
  private BenchmarkRunner bench;

  private enum Work {
    FORMATS,
    GROWTH,
    PERIOD,
    BACKFILL,
    STRAGGLER,
    SCALE,
    PARTITIONS,
    LEDGER,
    FLEET,
    LAYOUTS,
    ROLLUPS,
    CONVERT,
    UNIQUE,
    CHANGES,
    EXPORT,
    ERASE,
    ICEBERG,
    EXPRESSIONS,
    AGE,
    WATCH,
    IDLE
  }

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Benchmark()).setCaseInsensitiveEnumValuesAllowed(true).execute(args));
  }

  @Override
  public void run() {
    Path root = Path.of(System.getProperty("restate.install")).resolveSibling("benchmark");
    TestFiles.delete(root);
    out.println(Workers.COUNT + " cores, Java " + Runtime.version());
    if (!works.isEmpty()
        && Set.of(Work.ICEBERG, Work.AGE, Work.CHANGES, Work.EXPRESSIONS, Work.WATCH, Work.IDLE)
            .containsAll(works)) {
      works.forEach(work -> withoutHive(work, root));
    } else {
      runWithHive(root);
    }
    TestFiles.delete(root);
  }

  private void withoutHive(Work work, Path root) {
    if (work == Work.AGE) {
      new AgeBenchmark(root.resolve("age"), out).run(loads);
    } else if (work == Work.WATCH) {
      new WatchBenchmark(root.resolve("watch"), out).busy(loads);
    } else if (work == Work.IDLE) {
      new WatchBenchmark(root.resolve("idle"), out).idle();
    } else if (work == Work.CHANGES) {
      new KeepLastBenchmark(root.resolve("changes"), runs, out).run();
    } else if (work == Work.EXPRESSIONS) {
      new ExpressionBenchmark(root.resolve("expressions"), runs, out).run(icebergRows);
    } else {
      new IcebergBenchmark(root.resolve("iceberg"), runs, out).run(icebergRows);
    }
  }

  private void runWithHive(Path root) {
    try (BenchmarkRunner started = new BenchmarkRunner(root)) {
      bench = started;
      Path small = BenchmarkData.period(bench.folder("warm-up"), 0, 1, 300_000, 24);
      with("baseline").forEach(side -> bench.load(side, small, "").close());
      for (Work work : works.isEmpty() ? List.of(Work.values()) : works) {
        switch (work) {
          case FORMATS -> formats();
          case GROWTH -> growth();
          case PERIOD ->
              compare("5,000,000 rows over 24 event hours", usual(), with("baseline", "spark"));
          case BACKFILL -> backfill();
          case STRAGGLER -> new StragglerBenchmark(bench, runs, out).run(ROWS);
          case SCALE -> scale();
          case PARTITIONS -> partitions();
          case LEDGER -> new IdleBenchmarks(bench, runs, out).ledger();
          case FLEET -> new IdleBenchmarks(bench, runs, out).fleet();
          case LAYOUTS -> new FeatureBenchmarks(bench, runs, out).layouts();
          case ROLLUPS -> new FeatureBenchmarks(bench, runs, out).rollups();
          case UNIQUE -> new FeatureBenchmarks(bench, runs, out).unique();
          case EXPORT -> new ExportBenchmark(bench, runs, out).run();
          case ERASE -> new FeatureBenchmarks(bench, runs, out).erase();
          case CONVERT -> new FeatureBenchmarks(bench, runs, out).convert();
          case ICEBERG, AGE, CHANGES, EXPRESSIONS, WATCH, IDLE -> withoutHive(work, root);
        }
      }
    }
  }

  /** Every table of the first round must equal the one that DuckDB made first. */
  private void formats() {
    List<String> wanted = null;
    for (FeedFormat format : formats) {
      Path files = format.convert(usual());
      Timings timings =
          new Timings("5,000,000 rows over 24 event hours, " + format + ", " + megabytes(files));
      for (int round = 0; round < runs; round++) {
        for (String side :
            format.duckDbSource(files).isPresent()
                ? List.of("duckdb", "direct")
                : List.of("direct")) {
          try (BenchmarkRunner.Loaded loaded = bench.load(side, format, files, "", false)) {
            timings.add(side, loaded.seconds);
            if (round == 0) {
              wanted = agreed(wanted, loaded.contents(), side);
              timings.note(side, loaded.bytes() / 1_000_000 + " MB");
            }
          }
        }
      }
      timings.print(out);
    }
  }

  /** The larger period has each file under ten names. */
  private void growth() {
    for (FeedFormat format : formats) {
      Path files = format.convert(usual());
      Path tenfold = TestFiles.unchecked(() -> Files.createDirectories(bench.folder("tenfold")));
      for (Path file : TestFiles.files(files)) {
        IntStream.range(0, 10)
            .mapToObj(copy -> file.getFileName().toString().replace("-", "-" + copy))
            .forEach(
                name -> TestFiles.unchecked(() -> Files.createLink(tenfold.resolve(name), file)));
      }
      Timings timings = new Timings(format + ", direct with " + SMALL_HEAP);
      for (int round = 0; round < scaleRuns; round++) {
        for (Path input : List.of(files, tenfold)) {
          try (BenchmarkRunner.Loaded loaded =
              bench.load("direct", format, input, SMALL_HEAP, true)) {
            timings.add(input.equals(files) ? "5,000,000 rows" : "50,000,000 rows", loaded.seconds);
          }
        }
      }
      timings.print(out);
      TestFiles.delete(tenfold);
    }
  }

  private static String megabytes(Path folder) {
    return TestFiles.files(folder).stream().mapToLong(file -> file.toFile().length()).sum()
            / 1_000_000
        + " MB";
  }

  private void backfill() {
    Path files = bench.folder("backfill");
    IntStream.range(0, 24).forEach(index -> BenchmarkData.period(files, index, 1, 10_000, 24));
    compare("24 periods of 10,000 rows", files, with("baseline"));
  }

  /** The sides take turns. Each table of the first round must equal the baseline's. */
  private void compare(String title, Path files, List<String> sides) {
    Timings timings = new Timings(title);
    List<String> wanted = null;
    for (int round = 0; round < runs; round++) {
      for (String side : sides) {
        try (BenchmarkRunner.Loaded loaded = bench.load(side, files, "")) {
          timings.add(side, loaded.seconds);
          if (round == 0) {
            wanted = agreed(wanted, loaded.contents(), side);
            timings.note(side, loaded.bytes() / 1_000_000 + " MB");
          }
        }
      }
    }
    timings.print(out);
  }

  private void scale() {
    Map<String, Path> inputs = new LinkedHashMap<>();
    inputs.put("5,000,000 rows", usual());
    inputs.put(
        "50,000,000 rows in one file",
        BenchmarkData.period(bench.folder("long"), 0, 1, 10 * ROWS, 24));
    inputs.put("2,000 event hours", BenchmarkData.period(bench.folder("wide"), 0, 4, ROWS, 2_000));
    for (String route : routes) {
      Timings timings = new Timings(route + " with " + SMALL_HEAP);
      for (int round = 0; round < scaleRuns; round++) {
        inputs.forEach(
            (name, files) -> {
              // restate has had Hive count each partition, which must do for so many rows.
              try (BenchmarkRunner.Loaded loaded = bench.load(route, files, SMALL_HEAP)) {
                timings.add(name, loaded.seconds);
              }
            });
      }
      timings.print(out);
    }
  }

  private void partitions() {
    Map<String, Path> tables = new LinkedHashMap<>();
    for (int periods : List.of(5, 1_000)) {
      Path files = bench.folder("periods-" + periods);
      for (int index = 0; index < periods; index++) {
        BenchmarkData.period(files, index, 1, index == 2 ? 10_000 : 20, 20);
      }
      tables.put(Wording.count(20L * periods, "partition"), bench.load("direct", files, "").folder);
    }
    for (String route : routes) {
      Timings timings = new Timings("reprocess of 10,000 rows in 20 partitions, " + route);
      String[] command = {"reprocess", "--process-time", Event.period(2), "--route", route};
      tables.values().forEach(folder -> bench.restate(folder, Map.of(), command));
      for (int round = 0; round < runs; round++) {
        tables.forEach(
            (name, folder) -> timings.add(name, bench.restate(folder, Map.of(), command)));
      }
      timings.print(out);
    }
  }

  /** Any connection to Hive would fail the command, since its URL is for a port that is closed. */
  private Path usual() {
    Path folder = bench.folder("usual");
    return Files.exists(folder) ? folder : BenchmarkData.period(folder, 0, 4, ROWS, 24);
  }

  private List<String> with(String... others) {
    return Stream.concat(Stream.of(others), routes.stream()).toList();
  }

  private static List<String> agreed(
      @Nullable List<String> wanted, List<String> found, String side) {
    if (found.isEmpty() || (wanted != null && !wanted.equals(found))) {
      throw new IllegalStateException(side + " has " + found + " instead of " + wanted);
    }
    return found;
  }
}
