package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SortedMap;
import java.util.TreeMap;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.model.EventHour;
import restate.model.Grain;
import restate.testing.TestFiles;

/**
 * Backtests your own daily triangles: the files in {@code -Dtriangles=DIR}, as {@code
 * event,arrival,rows}. Each is scored whole, and then as young tables that begin on later days.
 */
@EnabledIfSystemProperty(named = "triangles", matches = ".+")
class TriangleScoresTest {
  private static final int MOST_STARTS = 40;
  private static final int HORIZON = 30;

  /** A cut-off is scored only if the triangle goes on for this many days. */
  private static final int DAYS_TO_FILL = 10;

  @TempDir Path folder;

  static List<Path> triangles() {
    return TestFiles.files(Path.of(System.getProperty("triangles")));
  }

  @ParameterizedTest
  @MethodSource("triangles")
  void estimateBeatsThePlainLadder(Path file) {
    NavigableMap<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    TestFiles.read(file)
        .replace("-", "")
        .lines()
        .skip(1)
        .map(Splitter.on(',')::splitToList)
        .forEach(
            cell ->
                SimulatedFeed.add(periods, cell.get(1), cell.get(0), Long.parseLong(cell.get(2))));

    PooledScore whole = new PooledScore(List.of(load("whole", periods).backtest().get("all")));

    System.out.println(file.getFileName() + ", whole: " + whole);
    printYoung(file, periods, 12, 19);
    printYoung(file, periods, 20, 55);
    assertThat(whole.mean("/error")).isLessThan(whole.mean("/chain_ladder/error"));
  }

  /** Scores the cut-offs at which tables with evenly spaced starts have so many days of history. */
  private void printYoung(
      Path file, NavigableMap<String, SortedMap<EventHour, Long>> periods, int fewest, int most) {
    List<String> days = List.copyOf(periods.keySet());
    int lastCutOff = days.size() - 1 - DAYS_TO_FILL;
    List<JsonNode> scores = new ArrayList<>();
    for (int start = 0; start + fewest - 1 <= lastCutOff; start += 1 + days.size() / MOST_STARTS) {
      int last = Math.min(start + most - 1, lastCutOff);
      String end = days.get(Math.min(last + HORIZON, days.size() - 1));
      scores.add(
          load(fewest + "-" + start, periods.subMap(days.get(start), true, end, true))
              .backtest("--process-time", days.get(start + fewest - 1) + ".." + days.get(last))
              .get("all"));
    }
    scores.removeIf(JsonNode::isNull);
    System.out.println(
        file.getFileName() + ", " + fewest + " to " + most + " days: " + new PooledScore(scores));
  }

  private SimulatedFeed load(String name, Map<String, SortedMap<EventHour, Long>> periods) {
    return new SimulatedFeed(folder.resolve(name), Grain.DAY, "1d", "").load(periods);
  }
}
