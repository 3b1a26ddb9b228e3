package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Markers and metrics around real loads. */
class SchedulingIT {
  private static final String NOW = "2017-01-12T06:00:00Z";

  @Test
  @Tag("slow")
  void markerIsAwayFromBeforeRowsAreDroppedUntilTheyAreBack() {
    TestPipeline pipeline = TestPipeline.create().at(NOW);
    pipeline.configure(
        TestPipeline.COLUMNS
            + "watermark: {delay: 0s}\ncompleteness: {markers: done}\nmetrics: {prometheus: restate.prom}\nsource: {max-rejects: 1}");
    pipeline.land(0, Event.of(0, 4, 1));
    pipeline.land("2017011201-1.txt", Event.tsv(Event.of(1, 3, 1)) + "bad\n");
    pipeline.ok("load");
    Path marker = pipeline.path("done/2017011123/_SUCCESS");
    assertThat(marker).exists();
    assertThat(
            TestFiles.read(pipeline.path("restate.prom"))
                .replace("{table=\"default." + pipeline.table() + "\"}", ""))
        .contains(
            "restate_run_rows_read 8.0",
            "restate_run_rows_loaded 7.0",
            "restate_run_rows_rejected 1.0",
            "restate_run_exit_code 0.0");

    Crash.at(pipeline, Progress.Step.PUBLISH, 1, "reprocess", "--process-time", "2017011200");
    assertThat(marker).doesNotExist();
    pipeline.run("wait", "--event-time", "2017011123").exits(6).says("unfinished");

    pipeline.ok("load");
    assertThat(marker).exists();
    pipeline.ok("wait", "--event-time", "2017011123");
  }

  @Test
  void hourBeforeTheFeedPassesOnceEarlierPeriodsAreDeclaredEmpty() {
    TestPipeline pipeline = TestPipeline.inMemory().at(NOW);
    pipeline.configure(TestPipeline.COLUMNS + "watermark: {delay: 0s}");
    pipeline.land(0, Event.of(0, 4, 1, 2));
    pipeline.land(1, Event.of(1, 4, 1, 2));
    pipeline.ok("load");
    pipeline.run("wait", "--event-time", Event.period(-2)).exits(6).says("--empty");

    pipeline.ok(
        "reprocess", "--process-time", Event.period(-2) + ".." + Event.period(-1), "--empty");

    pipeline.ok("wait", "--event-time", Event.period(-2));
  }
}
