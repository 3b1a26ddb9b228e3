package restate.command.compact;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.ReleasedState;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A table that the direct route of release 0.2.0 has filled gets ordinary folders. */
class HiddenFolderIT {
  private static final String NEXT = "restate compact --all";

  private final TestPipeline pipeline =
      ReleasedState.ofSecondRelease("direct", TestPipeline.create());
  private final Path hidden = pipeline.path("warehouse/_restate_not_tmp_space.db");

  /** The release left an empty folder of notes too, which git does not keep. */
  @BeforeEach
  void attach() throws IOException {
    ReleasedState.attachWarehouse("direct", pipeline);
    Files.createDirectory(pipeline.path("state/placed"));
  }

  @Test
  void moveThatEndsBetweenTheFilesAndTheCatalogIsFinishedWithNoArchive() {
    TestFiles.delete(pipeline.path("state/archive"));
    assertThat(pipeline.ok("status").texts("next")).contains(NEXT);
    assertThat(pipeline.ok("compact", "--all", "--dry-run").each("partitions", "state")).hasSize(3);

    Crash.at(pipeline, Progress.Step.PUBLISH, 4, "compact", "--all");
    pipeline.ok("load");

    expectRowsAfterRepair();
    pipeline.ok("compact", "--all");
    assertThat(hidden).doesNotExist();
    assertThat(pipeline.rowCountStatistic())
        .isEqualTo(ReleasedState.expected(pipeline, "rows").size());
    assertThat(pipeline.ok("status").texts("next")).doesNotContain(NEXT);
  }

  @Test
  @Tag("slow")
  void filesThatAreInNoPartitionAreNeitherAddedNorDeleted() {
    Path file = TestFiles.files(hidden.resolve("f9ab17cb16bd43ac")).get(0);
    Path stray =
        pipeline.path(
            "warehouse/event_year=2017/event_month=01/event_day=11/event_hour=22/process_time=2017011200");
    Path lost = hidden.resolve("0123456789abcdef/2017011205/2017011200");
    List.of(stray, lost).forEach(folder -> TestFiles.copy(file.getParent(), folder));

    pipeline.run("compact", "--all").exits(6).says(stray.toString());

    assertThat(List.of(stray, lost)).allMatch(folder -> TestFiles.files(folder).size() == 1);
    List.of(stray, lost).forEach(TestFiles::delete);
    assertThat(pipeline.ok("compact", "--all").each("partitions", "state"))
        .containsExactly("moved");
    assertThat(hidden).doesNotExist();
    expectRowsAfterRepair();
  }

  @Test
  @Tag("slow")
  void replacingEveryPeriodLeavesNoHiddenFolder() {
    pipeline.ok("reprocess", "--all");

    assertThat(hidden).doesNotExist();
    assertThat(pipeline.ok("status").texts("next")).doesNotContain(NEXT);
    expectRowsAfterRepair();
  }

  private void expectRowsAfterRepair() {
    pipeline.query("MSCK REPAIR TABLE $T SYNC PARTITIONS");
    assertThat(pipeline.query("SELECT * FROM $T").valueStream())
        .containsExactlyInAnyOrderElementsOf(ReleasedState.expected(pipeline, "rows"));
  }
}
