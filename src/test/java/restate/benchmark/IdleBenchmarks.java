package restate.benchmark;

import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import restate.archive.landing.LandingFile;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.ledger.Ledger;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.PartitionSpec;
import restate.model.PeriodLength;
import restate.model.TableName;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** Commands that find nothing new. Hive's port is closed, so none of them can be using it. */
record IdleBenchmarks(BenchmarkRunner bench, int runs, PrintWriter out) {
  private static final int MONTH = 30 * 24;
  private static final int TEN_YEARS = 87_660;

  void ledger() {
    Path folder = bench.folder("ledger");
    table(folder, "ten_years", TEN_YEARS, "");
    time(
        "a ledger of ten years of hours, and 30 days of files in landing",
        folder,
        "--version",
        "status",
        "load",
        "status --json",
        "completeness",
        "status --landing every-file",
        "load --landing every-file");
  }

  void fleet() {
    for (String yaml : List.of("", "metrics: {prometheus: restate.prom}")) {
      Path folder = bench.folder(yaml.isEmpty() ? "fleet" : "fleet-metrics");
      for (int index = 0; index < 40; index++) {
        Path table = folder.resolve("t" + index);
        table(table, "t" + index, MONTH, yaml);
        TestFiles.write(
            folder.resolve("feeds/t" + index + ".yaml"),
            String.format(
                    Locale.ROOT,
                    "table: t%d\nlanding: %s/landing\nstate: %2$s/state\n",
                    index,
                    table)
                + TestPipeline.COLUMNS
                + yaml.replace("restate.prom", table + "/restate.prom"));
      }
      for (String command : yaml.isEmpty() ? List.of("load", "status") : List.of("load")) {
        time(
            "one table and forty, each with 30 days of hours " + yaml,
            folder,
            command + " --config feeds/t0.yaml",
            command + " --config feeds");
      }
    }
  }

  private void time(String title, Path folder, String... commands) {
    Timings timings = new Timings(title);
    for (int round = 0; round < 3 * runs; round++) {
      for (String command : commands) {
        timings.add(
            command,
            bench.restate(
                folder,
                Map.of("RESTATE_URL", "jdbc:hive2://127.0.0.1:1/"),
                command.split(" ", -1)));
      }
    }
    timings.print(out);
  }

  /** Writes a table's ledger. Landing has its last month of files, and every-file has them all. */
  private static void table(Path folder, String name, int periods, String yaml) {
    new TestPipeline(folder).named(name).configure(TestPipeline.COLUMNS + yaml);
    Path files = TestFiles.unchecked(() -> Files.createDirectories(folder.resolve("every-file")));
    Ledger ledger = TestLedgers.open(TestLocations.of(folder.resolve("state")));
    ledger.append(
        new Entry.Bound(
            TableName.parse(name),
            "127.0.0.1:1",
            Grain.HOUR,
            PeriodLength.HOUR,
            LayoutName.PARTITIONED,
            PartitionSpec.of(Grain.HOUR),
            false));
    Random random = new Random(1);
    for (int index = 0; index < periods; index++) {
      long[] rows =
          LongStream.rangeClosed(1, 24)
              .map(lag -> random.nextLong(900_000, 1_100_000) / (lag * lag))
              .toArray();
      FileFingerprint unseen = TestLedgers.file(index, 1);
      Path file = TestFiles.write(files.resolve(unseen.name()), "x");
      if (index >= periods - MONTH) {
        TestFiles.unchecked(
            () -> Files.createLink(folder.resolve("landing/" + unseen.name()), file));
      }
      FileFingerprint seen =
          LandingFile.given(unseen.name(), TestLocations.of(file).statExisting())
              .fingerprint(unseen.sha256());
      TestLedgers.commit(ledger, List.of(TestLedgers.change(index, 1, seen, rows)));
      // The last checkpoint is half as old as one gets.
      if (index == periods - 11) {
        ledger.writeCheckpointIfDue();
      }
    }
  }
}
