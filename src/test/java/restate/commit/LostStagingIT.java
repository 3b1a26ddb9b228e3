package restate.commit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.error.Pause;
import restate.report.Progress;
import restate.storage.Checksum;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

@Tag("slow")
class LostStagingIT {
  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200", "--json"};

  private final TestPipeline pipeline = TestPipeline.create();
  private final List<Event> first = pipeline.land(0, Event.of(0, 6, 1, 2));

  @ParameterizedTest
  @ValueSource(
      strings = {"replace: overwrite", "layout: acid", "replace: overwrite\nroute: direct"})
  void correctionWithEqualCountsDoesNotCommitWithTheOldRows(String how) {
    pipeline.configure(TestPipeline.COLUMNS + how).ok("load");
    List<Event> corrected = pipeline.land(0, Event.withOtherValues(first));
    List<Path> loaded = pipeline.dataFiles();

    CommandResult outcome =
        pipeline.run(
            (step, subject) -> {
              if (step == Progress.Step.INTENT) {
                TestFiles.files(pipeline.path("state/staging")).forEach(TestFiles::delete);
                pipeline.dataFiles().stream()
                    .filter(file -> !loaded.contains(file))
                    .forEach(TestFiles::delete);
              }
            },
            REPROCESS);

    assertThat(outcome.exits(4).texts("unfinished")).containsExactly("2017011200");
    pipeline.ok("load");
    pipeline.expect(Map.of(0, corrected));
  }

  @Test
  void runThatLosesTheLockWhileItWaitsLeavesItsSuccessorsStagingAlone() {
    pipeline.ok("load");
    pipeline.land(0, Event.withOtherValues(first));
    Crash.at(pipeline, Progress.Step.PUBLISH, 1, REPROCESS);
    Path notice = TestFiles.files(pipeline.path("state/sessions")).get(0);
    TestFiles.write(notice, TestFiles.read(notice).replace("true", "false"));
    String prefix =
        Checksum.of("default." + pipeline.table() + " file:" + pipeline.path("state"))
            .substring(0, 12);
    Path successors = pipeline.path("state/staging/" + prefix + "-next/0.orc");

    try (ChildProcess old = pipeline.start("load", "--verbose")) {
      old.awaitLog("SET hive.exec.max.dynamic.partitions.pernode");
      // It now waits five seconds for the statement of the session that it has closed.
      Pause.sleep(Duration.ofSeconds(2));
      TestFiles.delete(pipeline.path("state/lock"));
      TestFiles.write(successors, "rows");
      old.end().exits(5);
    }

    assertThat(successors).exists();
    pipeline.ok("load");
    assertThat(successors).doesNotExist();
  }
}
