package restate.benchmark;

import com.google.common.collect.Iterables;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;
import restate.error.Wording;
import restate.testing.AgedTable;
import restate.testing.IcebergSite;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Shows whether a load into an Iceberg table gets slower with the loads before it. */
record AgeBenchmark(Path root, PrintWriter out) {
  /** Enough for one of them to drop snapshots. */
  private static final int TIMED_LOADS = 20;

  private static final int ROWS = 10_000;
  private static final int HOURS = 24;

  /** The shell's {@code times} ends with the user time and the system time of its children. */
  private static final Pattern USER_TIME = Pattern.compile("([0-9]+)m([0-9.]+)s \\S+\\s*\\z");

  void run(int loads) {
    Map<String, TestPipeline> sites = new LinkedHashMap<>();
    sites.put("on a new table", site("young", 0));
    sites.put("after " + Wording.count(loads, "load"), site("aged", loads));
    Timings timings = new Timings("user time of a load of 10,000 rows into Iceberg");
    for (int period = 1; period <= TIMED_LOADS; period++) {
      for (Map.Entry<String, TestPipeline> site : sites.entrySet()) {
        timings.add(site.getKey(), load(site.getValue(), period));
      }
    }
    sites.forEach((name, site) -> timings.note(name, metadataOf(site)));
    timings.print(out);
  }

  private TestPipeline site(String name, int loads) {
    TestPipeline site =
        new TestPipeline(root.resolve(name))
            .with("RESTATE_HOME", root.resolve("home").toString())
            .named(name)
            .configure(TestPipeline.COLUMNS + "layout: iceberg");
    load(site, 0);
    AgedTable.age(site, loads);
    return site;
  }

  private double load(TestPipeline site, int period) {
    BenchmarkData.period(site.path("landing"), period, 1, ROWS, HOURS);
    BenchmarkRunner.process(
        site.path(""),
        Map.of("RESTATE_HOME", root.resolve("home").toString()),
        List.of(
            "sh",
            "-c",
            "sh \"$0\" load && times",
            System.getProperty("restate.install") + "/bin/restate"));
    MatchResult time =
        USER_TIME.matcher(TestFiles.read(site.path("log"))).results().findFirst().orElseThrow();
    return 60 * Integer.parseInt(time.group(1)) + Double.parseDouble(time.group(2));
  }

  private static String metadataOf(TestPipeline site) {
    try (IcebergSite catalog = site.iceberg()) {
      Table table = catalog.table(site.table());
      return Wording.count(Iterables.size(table.snapshots()), "snapshot")
          + ", "
          + Wording.count(table.currentSnapshot().allManifests(table.io()).size(), "manifest");
    }
  }
}
