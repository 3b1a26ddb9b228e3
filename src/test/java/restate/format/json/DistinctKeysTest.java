package restate.format.json;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CheckRunner;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class DistinctKeysTest {
  private static final int RECORDS = 1_500;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"'', ' ', ''", "[, ',', ]"})
  void workForARecordDoesNotGrowWithTheKeysBeforeIt(String start, String separator, String end) {
    String text =
        IntStream.range(0, RECORDS)
            .mapToObj(at -> "{\"event_time\":\"$T\",\"" + "k".repeat(2_000) + at + "\":1}")
            .collect(joining(separator + "\n", start, end));
    CheckRunner checker = new CheckRunner(folder, "n: int").source("extra-columns: ignore");

    assertThat(allocatedBy(() -> assertThat(checker.rows(text)).hasSize(RECORDS)))
        .isLessThan(150L * text.length());
  }

  @Test
  void initDoesNotPairEachKeyWithEveryOther() {
    String text =
        IntStream.range(0, RECORDS)
            .mapToObj(
                at ->
                    "{\"ts\":\""
                        + CheckRunner.TIME
                        + "\",\"m\":{\""
                        + "k".repeat(500)
                        + at
                        + "\":\"10:00:00\"}}\n")
            .collect(joining());
    TestPipeline pipeline = new TestPipeline(folder);
    pipeline.land("2017011200.json", text);
    TestFiles.delete(pipeline.path("restate.yaml"));

    assertThat(allocatedBy(() -> pipeline.ok("init", "landing")))
        .isLessThan(2_000L * text.length());
  }

  /**
   * Allocation grows with repeated work as time would, and does not vary with the machine's load.
   */
  private static long allocatedBy(Runnable work) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    work.run();
    return threads.getCurrentThreadAllocatedBytes() - before;
  }
}
