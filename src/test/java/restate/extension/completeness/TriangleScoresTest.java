package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.base.Splitter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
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
 * event,arrival,rows}.
 */
@EnabledIfSystemProperty(named = "triangles", matches = ".+")
class TriangleScoresTest {
  @TempDir Path folder;

  static List<Path> triangles() {
    return TestFiles.files(Path.of(System.getProperty("triangles")));
  }

  @ParameterizedTest
  @MethodSource("triangles")
  void estimateBeatsThePlainLadder(Path file) {
    Map<String, SortedMap<EventHour, Long>> periods = new TreeMap<>();
    TestFiles.read(file)
        .replace("-", "")
        .lines()
        .skip(1)
        .map(Splitter.on(',')::splitToList)
        .forEach(
            cell ->
                SimulatedFeed.add(periods, cell.get(1), cell.get(0), Long.parseLong(cell.get(2))));
    JsonNode result = new SimulatedFeed(folder, Grain.DAY, "1d", "").load(periods).backtest();
    System.out.println(
        file.getFileName()
            + ", "
            + result.get("first")
            + " to "
            + result.get("last")
            + ": "
            + result.get("all"));
    assertThat(result.at("/all/error").asDouble())
        .isLessThan(result.at("/all/chain_ladder/error").asDouble());
  }
}
