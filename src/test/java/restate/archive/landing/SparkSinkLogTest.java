package restate.archive.landing;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class SparkSinkLogTest {
  private TestPipeline pipeline;

  @BeforeEach
  void configure(@TempDir Path folder) {
    pipeline =
        new TestPipeline(folder)
            .with("RESTATE_URL", "jdbc:hive2://127.0.0.1:1/")
            .configure(
                TestPipeline.COLUMNS
                    + "source: {file-pattern: '(?:.*/)?hr=(?<period>\\d{10})/.*'}");
  }

  @Test
  void onlyTheFilesOfTheLastCompactedBatchAndLaterOnesCount() {
    land(
        "hr=2017011200/part-a",
        "hr=2017011200/part-b",
        "hr=2017011200/part-failed",
        "hr=2017011201/part-c",
        "hr=2017011201/part-back",
        "hr=2017011201/part-a");
    batch("", "8", "hr=2017011200/part-failed");
    batch(
        "",
        "9.compact",
        "hr=2017011200/part-a",
        "hr=2017011200/part-b",
        "hr=2017011201/part-back",
        "hr=2017011100/part-gone");
    batch("", "10", "hr=2017011201/part-c");
    pipeline.land(
        "_spark_metadata/11",
        "v1\n{\"path\":\"file:/out/hr=2017011201/part-back\",\"action\":\"delete\"}");
    batch("", ".12.5d1f.tmp", "hr=2017011200/part-failed");

    assertThat(waiting())
        .containsExactly("hr=2017011200/part-a", "hr=2017011200/part-b", "hr=2017011201/part-c");
    assertThat(pipeline.run("check", "landing").exits(0).out())
        .contains("part-b")
        .doesNotContain("part-failed");
    assertThat(pipeline.run("check", "landing/hr=2017011200").exits(0).out())
        .contains("part-b")
        .doesNotContain("part-failed");
  }

  @Test
  void fileIsPassedOverInSilenceUntilItsBatchIsCommitted() {
    land("hr=2017011200/part-a", "no period/part-b");
    batch("", "0");

    assertThat(waiting()).isEmpty();
    assertThat(pipeline.run("load").exits(0).err()).doesNotContain("part-");

    batch("", "1", "hr=2017011200/part-a");
    assertThat(waiting()).containsExactly("hr=2017011200/part-a");
  }

  @Test
  void logInASubfolderGovernsThatFolderAndSpellsItsPathsAsUris() {
    land(
        "app/at=a b%3A/hr=2017011200/part-a",
        "app/hr=2017011200/part-failed", "apple/hr=2017011200/by-hand");
    batch("app/", "0", "at=a%20b%253A/hr=2017011200/part-a");

    assertThat(waiting())
        .containsExactly("app/at=a b%3A/hr=2017011200/part-a", "apple/hr=2017011200/by-hand");
  }

  @ParameterizedTest
  @CsvSource({
    "2, v1, batch 1 is missing",
    "1, v2, does not begin with v1",
    "1, v1|{\"pa, is damaged"
  })
  void logThatIsNotWholeIsRefused(String batch, String text, String fault) {
    land("hr=2017011200/part-a");
    batch("", "0", "hr=2017011200/part-a");
    pipeline.land("_spark_metadata/" + batch, text.replace('|', '\n'));

    pipeline.run("load").exits(3).says(fault);
  }

  @Test
  void initLearnsNothingFromAnUncommittedFile() {
    pipeline.land("2017011200-a.json", "{\"time\": \"2017-01-11T23:00:00Z\", \"kept\": 1}\n");
    pipeline.land("2017011200-b.json", "{\"time\": \"2017-01-11T23:00:01Z\", \"failed\": 1}\n");
    batch("", "0", "2017011200-a.json");
    TestFiles.delete(pipeline.path("restate.yaml"));

    pipeline.run("init", "landing").exits(0);

    assertThat(TestFiles.read(pipeline.path("restate.yaml")))
        .contains("kept")
        .doesNotContain("failed");
  }

  private void land(String... paths) {
    for (String path : paths) {
      pipeline.land(path, Event.tsv(Event.of(0, 1, 1)).replaceFirst("^", "" + path.hashCode()));
    }
  }

  /** Writes a batch as Spark does, for a folder that has been moved since. */
  private void batch(String sink, String name, String... paths) {
    pipeline.land(
        sink + "_spark_metadata/" + name,
        Stream.of(paths)
            .map(
                path ->
                    "\n{\"path\":\"s3a://bucket/out/"
                        + path
                        + "\",\"size\":60,\"isDir\":false,\"modificationTime\":1,\"blockReplication\":1,\"blockSize\":33554432,\"action\":\"add\"}")
            .collect(joining("", "v1", "")));
  }

  private List<String> waiting() {
    return pipeline.ok("status").each("files", "file");
  }
}
