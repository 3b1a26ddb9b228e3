package restate.extension.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.ChildProcess;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** What restate itself can tell of the copy. {@link DeltaSparkIT} has another reader judge it. */
class DeltaIT {
  private static final String DELTA = TestPipeline.COLUMNS + "delta: {location: lake}\n";

  private final TestPipeline pipeline = TestPipeline.create().configure(DELTA);

  @Test
  void eachRunIsOneCommitAndACrashOnEitherSideOfItAddsNothingTwice() {
    pipeline.land(0, Event.of(0, 6, 1, 2));
    pipeline.configure(TestPipeline.COLUMNS).ok("load");
    assertThat(pipeline.configure(DELTA).ok("status").texts("next"))
        .containsExactly("restate delta sync");
    assertThat(pipeline.ok("delta", "sync", "--dry-run").texts("sql"))
        .anyMatch(sql -> sql.contains("STORED AS PARQUET"));
    assertThat(pipeline.path("lake")).doesNotExist();
    pipeline.ok("delta", "sync");

    pipeline.land(1, Event.of(1, 4, 1));
    crash(DeltaFollower.SUBJECT, "load");
    assertThat(pipeline.ok("status").json().at("/delta/behind").asBoolean()).isTrue();
    pipeline.ok("load");
    pipeline.land(0, Event.of(0, 3, 3));
    crash(DeltaFollower.SUBJECT + " version 2", "reprocess", "--process-time", Event.period(0));
    pipeline.ok("load");

    assertThat(live())
        .containsExactlyInAnyOrder(
            "21/2017011200-v2-c2-0.parquet 3", "00/2017011201-v1-c1-0.parquet 4");
    assertThat(pipeline.ok("history").each("runs", "delta_version"))
        .containsExactly("null", "0", "null", "1", "2", "null");
    assertThat(pipeline.query("SHOW TBLPROPERTIES $T('restate.delta.version')").toString())
        .contains("\"2\"");
    assertThat(pipeline.query("SHOW TABLES LIKE 'restate_delta_*'")).isEmpty();
    assertThat(pipeline.ok("delta", "sync").json().get("run").isNull()).isTrue();
    pipeline.ok("verify", "--deep");
    try (ChildProcess child =
        pipeline.with("RESTATE_OPTS", "-Xlog:class+load:stderr").start("load")) {
      assertThat(child.end().exits(0).err())
          .contains("restate.extension.delta.DeltaFollower")
          .doesNotContain("io.delta", "org.apache.kafka");
    }
  }

  @Test
  @Tag("slow")
  void syncMendsTheFilesAndLeavesAnotherWritersWorkAlone() {
    pipeline.land(0, Event.of(0, 6, 1, 2));
    pipeline.ok("load");
    Path lost = parquet().get(0);
    Path orphan = TestFiles.write(lost.resolveSibling("2017011200-v9-c9-0.parquet"), "x");
    Path foreign = TestFiles.write(lost.resolveSibling("part-0.parquet"), "x");
    Path nested =
        TestFiles.write(
            pipeline.path("lake/other").resolve(pipeline.path("lake").relativize(orphan)), "x");
    TestFiles.delete(lost);
    pipeline.run("delta", "convert", "lake/other").exits(2).says("restate delta sync");

    pipeline.run("verify").exits(6);
    assertThat(
            pipeline
                .ok("delta", "sync", "--dry-run")
                .json()
                .at("/delta/differences")
                .findValuesAsText("fault"))
        .containsExactly(
            "missing",
            "in no version",
            "in no version, and not restate's, so it stays",
            "in no version, and not restate's, so it stays");
    pipeline.ok("delta", "sync");
    assertThat(orphan).doesNotExist();
    assertThat(List.of(foreign, nested)).allMatch(Files::exists);
    pipeline.ok("verify");

    DeltaLog log = DeltaLogs.open(pipeline);
    DeltaLogs.commitAsAnotherWriter(log, Set.of(log.files().get(0).path()));
    assertThatThrownBy(() -> DeltaLogs.commitAsAnotherWriter(log, Set.of()))
        .hasMessageContaining("Another writer");
    pipeline.land(1, Event.of(1, 4, 1));
    assertThat(pipeline.json("load").exits(4).says("--take-over").errorCode())
        .isEqualTo("delta-conflict");
    pipeline.run("delta", "sync").exits(4);
    assertThat(pipeline.query("SELECT * FROM $T")).hasSize(10);
    assertThat(DeltaLogs.open(pipeline).version()).isEqualTo(2);
    pipeline.ok("delta", "sync", "--take-over");
    assertThat(DeltaLogs.rows(pipeline)).isEqualTo(10);
  }

  @Test
  @Tag("slow")
  void expiryIsACommitAndItsFilesGoWhenNoRetainedVersionNeedsThem() {
    pipeline.configure(
        TestPipeline.COLUMNS
            + "layout: acid\ndelta: {location: lake, keep: 2d}\nretention: {table: 3h}");
    pipeline.land(0, Event.of(0, 6, 1, 9));
    pipeline.ok("load");

    pipeline.ok("expire");
    assertThat(live()).containsExactly("23/2017011200-v1-c0-0.parquet 3");
    assertThat(parquet()).hasSize(2);
    pipeline.at(Instant.now().plus(Duration.ofDays(3)).toString());
    assertThat(pipeline.ok("expire", "--dry-run").json().at("/delta/files_deleted").asInt())
        .isOne();
    assertThat(parquet()).hasSize(2);
    pipeline.ok("expire");
    assertThat(parquet()).hasSize(1);
    pipeline.ok("verify");

    pipeline.query("UPDATE $T SET play_time_ms = 1");
    assertThat(pipeline.json("verify", "--deep").exits(6).each("differences", "check"))
        .contains("delta");
  }

  @Test
  void folderThatHoldsOtherFilesIsRefusedAndTheLoadStands() {
    TestFiles.write(pipeline.path("lake/notes.txt"), "mine");
    pipeline.land(0, Event.of(0, 2, 1));

    pipeline.run("load").exits(2).says("notes.txt", "a folder of its own");

    assertThat(pipeline.ok("status").json().get("rows").asInt()).isEqualTo(2);
    pipeline.configure(
        TestPipeline.COLUMNS
            + "delta: {location: "
            + pipeline.dataFiles().get(0).getParent()
            + "}");
    pipeline.run("delta", "sync", "--take-over").exits(2).says("Hive would read its files");
  }

  private void crash(String at, String... args) {
    assertThatThrownBy(
            () ->
                pipeline.run(
                    (step, subject) -> {
                      if (step == Progress.Step.COMMIT && subject.equals(at)) {
                        throw new Crash();
                      }
                    },
                    args))
        .isInstanceOf(Crash.class);
  }

  private List<String> live() {
    return DeltaLogs.open(pipeline).files().stream()
        .map(
            file ->
                file.keys().get("event_hour")
                    + "/"
                    + Path.of(file.path()).getFileName()
                    + " "
                    + file.rows())
        .toList();
  }

  private List<Path> parquet() {
    return TestFiles.files(pipeline.path("lake")).stream()
        .filter(file -> DeltaFile.isOwn(pipeline.path("lake").relativize(file).toString()))
        .toList();
  }
}
