package restate.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class StoredFormatIT {
  @Test
  void formatOneIsEnoughToRebuildItsTable() {
    TestPipeline pipeline = TestPipeline.inMemory();
    TestFiles.copy(Path.of("src/test/resources/state-format-1"), pipeline.path("state"));
    // A given server may have a real table of the fixture's name.
    Path binding = TestFiles.files(pipeline.path("state/ledger")).get(1);
    TestFiles.write(binding, TestFiles.read(binding).replace("video_events", pipeline.table()));

    assertThat(pipeline.ok("adopt", "--take-over").each("periods", "process_time"))
        .containsExactlyInAnyOrder("2017011204", "2017011200", "2017011201", "2017011203");
    pipeline.ok("reprocess", "--process-time", "2017011200..2017011203", "--max-rejects", "1");
    pipeline.ok("rollback", "--process-time", "2017011201", "--to-version", "2");

    assertThat(
            pipeline
                .query("SELECT play_time_ms FROM $T")
                .valueStream()
                .map(row -> row.get("play_time_ms").asInt()))
        .containsExactlyInAnyOrder(1, 2, 3, 4, 5, 9, 10, 11, 12);
    pipeline.ok("verify", "--deep");
  }
}
