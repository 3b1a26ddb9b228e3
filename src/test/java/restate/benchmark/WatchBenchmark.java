package restate.benchmark;

import com.google.common.base.Stopwatch;
import com.google.common.math.Quantiles;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import restate.error.Pause;
import restate.testing.ChildProcess;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Measures one {@code load --watch} of forty Iceberg tables. It reads Linux's {@code /proc}. */
final class WatchBenchmark {
  private static final int TABLES = 40;
  private static final int FIRST_PERIODS = 48;
  private static final int TIMED_FILES = 60;
  private static final int ROWS = 100;
  private static final int SAMPLES = 5;

  /** Long enough to include each table's idle load. */
  private static final Duration IDLE = Duration.ofMinutes(5);

  private final TestPipeline site;
  private final PrintWriter out;
  private int delivered;

  WatchBenchmark(Path root, PrintWriter out) {
    this.out = out;
    this.site =
        new TestPipeline(root)
            .with("RESTATE_HOME", root.resolve("home").toString())
            .with("RESTATE_OPTS", "-Xmx1g -Djava.io.tmpdir=" + root.resolve("tmp"));
    TestFiles.unchecked(() -> Files.createDirectories(site.path("tmp")));
    for (int table = 0; table < TABLES; table++) {
      TestFiles.write(
          site.path("feeds/t" + table + ".yaml"),
          String.format(
              Locale.ROOT,
              "table: t%1$d\nlayout: iceberg\nlanding: ../landing/%1$d\nstate: ../state/%1$d\n%2$s",
              table,
              TestPipeline.COLUMNS));
    }
    while (delivered < TABLES * FIRST_PERIODS) {
      deliver(false);
    }
  }

  void idle() {
    try (ChildProcess watcher = start()) {
      Pause.sleep(Duration.ofSeconds(10));
      Duration before = processorTime(watcher);
      Pause.sleep(IDLE);
      double share = 100.0 * processorTime(watcher).minus(before).toMillis() / IDLE.toMillis();
      out.printf(Locale.ROOT, "%nIdle, with %d tables: %.2f%% of a core%n", TABLES, share);
    }
  }

  void busy(int loads) {
    try (ChildProcess watcher = start()) {
      List<Double> seconds = new ArrayList<>();
      for (int file = 1; file <= TIMED_FILES; file++) {
        Stopwatch waited = Stopwatch.createStarted();
        deliver(true);
        awaitLoads(watcher, TABLES + file);
        seconds.add(waited.elapsed().toMillis() / 1000.0);
      }
      out.println(
          "\nSeconds from landing to the load's report, by percentile: "
              + Quantiles.percentiles().indexes(50, 95, 100).compute(seconds));
      out.println(
          "\nloads  live heap (MB)  resident (MB)  threads  open files  temporary files  CPU (s)");
      int done = TABLES + TIMED_FILES;
      for (int sample = 0; sample <= SAMPLES; sample++) {
        while (done < loads * sample / SAMPLES) {
          for (int table = 0; table < TABLES; table++) {
            deliver(false);
          }
          done += TABLES;
          awaitLoads(watcher, done);
        }
        printUse(watcher, done);
      }
    }
  }

  private ChildProcess start() {
    ChildProcess watcher = site.start("load", "--watch", "--json", "--config", "feeds");
    awaitLoads(watcher, TABLES);
    return watcher;
  }

  /** Moves the next period's file to the next table. Only a fresh file has to be waited for. */
  private void deliver(boolean fresh) {
    int period = delivered / TABLES;
    Path folder = site.path("landing/" + delivered++ % TABLES);
    Path draft = TestFiles.write(site.path("draft"), Event.tsv(Event.of(period, ROWS, 0)));
    TestFiles.unchecked(
        () ->
            Files.move(
                fresh ? draft : Files.setLastModifiedTime(draft, FileTime.fromMillis(0)),
                Files.createDirectories(folder).resolve(Event.period(period) + "-1.txt")));
  }

  private static void awaitLoads(ChildProcess watcher, int loads) {
    watcher.await(
        loads + " loads",
        () -> watcher.output().lines().filter(line -> line.startsWith("{")).count() >= loads);
  }

  private void printUse(ChildProcess watcher, int loads) {
    String jcmd = System.getProperty("java.home") + "/bin/jcmd";
    String histogram =
        new ChildProcess(
                site.path(""), Map.of(), List.of(jcmd, "" + watcher.pid(), "GC.class_histogram"))
            .end()
            .exits(0)
            .out();
    Path process = Path.of("/proc/" + watcher.pid());
    String status = TestFiles.read(process.resolve("status"));
    out.printf(
        Locale.ROOT,
        "%5d  %14.1f  %13d  %7d  %10d  %15d  %7d%n",
        loads,
        number(histogram, "Total +\\d+") / 1e6,
        number(status, "VmRSS:") / 1000,
        number(status, "Threads:"),
        Objects.requireNonNull(process.resolve("fd").toFile().list()).length,
        TestFiles.files(site.path("tmp")).size(),
        processorTime(watcher).toSeconds());
  }

  private static long number(String text, String after) {
    return Long.parseLong(
        Pattern.compile(after + "\\s+(\\d+)")
            .matcher(text)
            .results()
            .findFirst()
            .orElseThrow()
            .group(1));
  }

  private static Duration processorTime(ChildProcess watcher) {
    return ProcessHandle.of(watcher.pid()).orElseThrow().info().totalCpuDuration().orElseThrow();
  }
}
