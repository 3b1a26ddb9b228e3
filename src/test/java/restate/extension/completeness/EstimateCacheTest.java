package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.model.Grain;
import restate.testing.TestFiles;

class EstimateCacheTest {
  private static final String METRICS = "metrics: {prometheus: restate.prom}";
  private static final String FORGED = "987654.0";

  @TempDir Path folder;
  @TempDir Path cache;
  private SimulatedFeed feed;

  @BeforeEach
  void loadAFeed() {
    feed = new SimulatedFeed(folder, Grain.HOUR, "1h", METRICS).load(0, 30, SimulatedFeed.STEADY);
  }

  @AfterEach
  void stopCaching() {
    System.clearProperty(EstimateCache.FOLDER_PROPERTY);
  }

  @Test
  void keptEstimateEqualsAFreshOne() {
    List<String> fresh = hourGauges();
    assertThat(fresh).anyMatch(line -> line.startsWith("restate_hour_complete_ratio"));

    cacheIn(cache);
    assertThat(hourGauges()).isEqualTo(fresh);
    assertThat(hourGauges()).isEqualTo(fresh);
  }

  @Test
  void keptAnswerEqualsAFreshOneAndFollowsTheWatermarksDelay() {
    JsonNode fresh = feed.pipeline.ok("completeness").json();
    cacheIn(cache);
    assertThat(feed.pipeline.ok("completeness").json()).isEqualTo(fresh);
    assertThat(feed.pipeline.ok("completeness").json()).isEqualTo(fresh);

    Path config = feed.pipeline.path("restate.yaml");
    TestFiles.write(config, TestFiles.read(config) + "\nwatermark: {delay: 5h}\n");
    assertThat(feed.pipeline.ok("completeness").json().get("watermark_delay_seconds").asInt())
        .isEqualTo(18_000);
  }

  @Test
  void estimateIsKeptUntilTheLedgerOrASettingChanges() {
    cacheIn(cache);
    forgeTheKeptEstimate();
    feed.load(30, 31, SimulatedFeed.STEADY);
    assertThat(hourGauges()).noneMatch(line -> line.endsWith(FORGED));

    forgeTheKeptEstimate();
    Path config = feed.pipeline.path("restate.yaml");
    TestFiles.write(config, TestFiles.read(config) + "\ncompleteness: {horizon: 12h}\n");
    assertThat(hourGauges()).noneMatch(line -> line.endsWith(FORGED));
  }

  @Test
  void cacheThatIsDamagedOrCannotBeWrittenChangesNothing() {
    cacheIn(cache);
    List<String> fresh = hourGauges();

    TestFiles.write(keptFile(), "{\"inputs\":");
    assertThat(hourGauges()).isEqualTo(fresh);

    cacheIn(keptFile().resolve("under-a-file"));
    assertThat(hourGauges()).isEqualTo(fresh);
  }

  private static void cacheIn(Path place) {
    System.setProperty(EstimateCache.FOLDER_PROPERTY, place.toString());
  }

  /** Plants a row count that only the cache can give, and sees the metrics repeat it. */
  private void forgeTheKeptEstimate() {
    hourGauges();
    TestFiles.write(
        keptFile(), TestFiles.read(keptFile()).replaceAll("\"rows\":\\d+", "\"rows\":987654"));
    assertThat(hourGauges()).anyMatch(line -> line.endsWith(FORGED));
  }

  /** The missing senders are kept in a file of their own. */
  private Path keptFile() {
    return TestFiles.unchecked(
        () -> {
          try (Stream<Path> files = Files.list(cache)) {
            return Iterables.getOnlyElement(
                files.filter(file -> !TestFiles.read(file).contains("\"senders\":")).toList());
          }
        });
  }

  private List<String> hourGauges() {
    feed.pipeline.ok("load");
    return TestFiles.read(feed.pipeline.path("restate.prom"))
        .lines()
        .filter(line -> line.startsWith("restate_hour_"))
        .toList();
  }
}
