package restate.input.json;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CheckRunner;

class DistinctKeysTest {
  private static final int RECORDS = 1_500;

  @TempDir Path folder;

  /**
   * Allocation shows the copying of earlier keys as time would, and does not vary with the load.
   */
  @ParameterizedTest
  @CsvSource({"'', ' ', ''", "[, ',', ]"})
  void workForARecordDoesNotGrowWithTheKeysBeforeIt(String start, String separator, String end) {
    String text =
        IntStream.range(0, RECORDS)
            .mapToObj(at -> "{\"event_time\":\"$T\",\"" + "k".repeat(2_000) + at + "\":1}")
            .collect(joining(separator + "\n", start, end));
    CheckRunner checker = new CheckRunner(folder, "n: int").source("extra-columns: ignore");
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();

    assertThat(checker.rows(text)).hasSize(RECORDS);

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(150L * text.length());
  }
}
