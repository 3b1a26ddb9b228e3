package restate.benchmark;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import restate.error.Wording;
import restate.extension.completeness.SenderSimulation;
import restate.extension.completeness.SenderSimulation.Score;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/**
 * Shows how well missing senders are found in simulated months, and what looking for them costs.
 */
record SendersBenchmark(Path root, int runs, PrintWriter out) {
  private static final int MONTH = 30 * 24;
  private static final int FEEDS_OF_A_SIZE = 3;
  private static final List<Integer> SIZES = List.of(1, 2, 3, 5, 10, 20, 50, 100, 200);

  void run(long seed) {
    accuracy(seed);
    cost(seed);
  }

  /** Simulates some feeds of each size. The seed also chooses how a feed names its files. */
  void accuracy(long firstSeed) {
    Map<String, Score> byNaming = new TreeMap<>();
    long seed = firstSeed;
    for (int senders : SIZES) {
      Score all = Score.NONE;
      for (int feed = 0; feed < FEEDS_OF_A_SIZE; feed++, seed++) {
        Score score = SenderSimulation.score(root.resolve("feed-" + seed), seed, senders, MONTH);
        byNaming.merge(SenderSimulation.naming(seed), score, Score::plus);
        all = all.plus(score);
      }
      out.println(Wording.count(senders, "sender") + ": " + all);
    }
    byNaming.forEach((naming, score) -> out.println(naming + ": " + score));
    out.println("all: " + byNaming.values().stream().reduce(Score.NONE, Score::plus));
  }

  /** Each run has a new cache of estimates, as after a load. */
  void cost(long seed) {
    Map<String, TestPipeline> sites = new LinkedHashMap<>();
    for (int senders : List.of(1, 200)) {
      sites.put(
          Wording.count(senders, "sender"),
          SenderSimulation.write(root.resolve("senders-" + senders), seed, senders, MONTH));
    }
    for (String command :
        List.of("completeness", "wait --event-time " + Event.period(MONTH - 60))) {
      Timings timings = new Timings(command + ", after a month of hours");
      for (int run = 0; run < runs; run++) {
        sites.forEach((name, site) -> timings.add(name, time(site, command)));
      }
      timings.print(out);
    }
  }

  private double time(TestPipeline site, String command) {
    Path cache = root.resolve("cache");
    Map<String, String> environment = Map.of("RESTATE_CACHE", cache.toString());
    BenchmarkRunner.launch(site.path(""), environment, "--version");
    TestFiles.files(cache).stream()
        .filter(file -> file.toString().endsWith(".json"))
        .forEach(TestFiles::delete);
    return BenchmarkRunner.launch(site.path(""), environment, command.split(" ", -1));
  }
}
