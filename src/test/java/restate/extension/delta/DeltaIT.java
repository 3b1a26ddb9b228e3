package restate.extension.delta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.ChildProcess;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** What restate itself can tell of the copy. {@link DeltaSparkIT} has another reader judge it. */
class DeltaIT {
  private static final String DELTA = TestPipeline.COLUMNS + "delta: {location: lake}\n";

  private final TestPipeline site = TestPipeline.create().configure(DELTA);

  @Test
  void eachRunIsOneCommitAndACrashOnEitherSideOfItAddsNothingTwice() {
    site.land(0, Event.of(0, 6, 1, 2));
    site.configure(TestPipeline.COLUMNS).ok("load");
    assertThat(site.configure(DELTA).ok("status").texts("next"))
        .containsExactly("restate delta sync");
    assertThat(site.ok("delta", "sync", "--dry-run").texts("sql"))
        .anyMatch(sql -> sql.contains("STORED AS PARQUET"));
    assertThat(site.path("lake")).doesNotExist();
    site.ok("delta", "sync");

    site.land(1, Event.of(1, 4, 1));
    crash(DeltaCopy.SUBJECT, "load");
    assertThat(site.ok("status").json().at("/delta/behind").asBoolean()).isTrue();
    site.ok("load");
    site.land(0, Event.of(0, 3, 3));
    crash(DeltaCopy.SUBJECT + " version 2", "reprocess", "--process-time", Event.period(0));
    site.ok("load");

    assertThat(live())
        .containsExactlyInAnyOrder(
            "21/2017011200-v2-c2-0.parquet 3", "00/2017011201-v1-c1-0.parquet 4");
    assertThat(site.ok("history").each("runs", "delta_version"))
        .containsExactly("null", "0", "null", "1", "2", "null");
    assertThat(site.query("SHOW TBLPROPERTIES $T('restate.delta.version')").toString())
        .contains("\"2\"");
    assertThat(site.query("SHOW TABLES LIKE 'restate_delta_*'")).isEmpty();
    assertThat(site.ok("delta", "sync").json().get("run").isNull()).isTrue();
    site.ok("verify", "--deep");
    try (ChildProcess child = site.with("RESTATE_OPTS", "-Xlog:class+load:stderr").start("load")) {
      assertThat(child.end().exits(0).err())
          .contains("restate.extension.delta.DeltaCopy")
          .doesNotContain("io.delta", "org.apache.kafka");
    }
  }

  @Test
  void syncMendsTheFilesAndLeavesAnotherWritersWorkAlone() {
    site.land(0, Event.of(0, 6, 1, 2));
    site.ok("load");
    Path lost = parquet().get(0);
    Path orphan = TestFiles.write(lost.resolveSibling("2017011200-v9-c9-0.parquet"), "x");
    Path foreign = TestFiles.write(lost.resolveSibling("part-0.parquet"), "x");
    Path nested =
        TestFiles.write(site.path("lake/other").resolve(site.path("lake").relativize(orphan)), "x");
    TestFiles.delete(lost);
    site.run("delta", "convert", "lake/other").exits(2).says("restate delta sync");

    site.run("verify").exits(6);
    assertThat(
            site.ok("delta", "sync", "--dry-run")
                .json()
                .at("/delta/differences")
                .findValuesAsText("fault"))
        .containsExactly(
            "missing",
            "in no version",
            "in no version, and not restate's, so it stays",
            "in no version, and not restate's, so it stays");
    site.ok("delta", "sync");
    assertThat(orphan).doesNotExist();
    assertThat(List.of(foreign, nested)).allMatch(Files::exists);
    site.ok("verify");

    DeltaLog log = log();
    log.commit(
        new DeltaLog.Commit(
            log.schema().orElseThrow(),
            log.keys(),
            Map.of(),
            Optional.empty(),
            List.of(),
            Set.of(log.files().get(0).path()),
            Instant.now()));
    assertThatThrownBy(
            () ->
                log.commit(
                    new DeltaLog.Commit(
                        log.schema().orElseThrow(),
                        log.keys(),
                        Map.of(),
                        Optional.empty(),
                        List.of(),
                        Set.of(),
                        Instant.now())))
        .hasMessageContaining("Another writer");
    site.land(1, Event.of(1, 4, 1));
    assertThat(site.json("load").exits(4).says("--take-over").errorCode())
        .isEqualTo("delta-conflict");
    site.run("delta", "sync").exits(4);
    assertThat(site.query("SELECT * FROM $T")).hasSize(10);
    assertThat(log().version()).isEqualTo(2);
    site.ok("delta", "sync", "--take-over");
    assertThat(log().files().stream().mapToLong(DataFile::rows).sum()).isEqualTo(10);
  }

  @Test
  @Tag("slow")
  void expiryIsACommitAndItsFilesGoWhenNoRetainedVersionNeedsThem() {
    site.configure(
        TestPipeline.COLUMNS
            + "layout: acid\ndelta: {location: lake, keep: 2d}\nretention: {table: 3h}");
    site.land(0, Event.of(0, 6, 1, 9));
    site.ok("load");

    site.ok("expire");
    assertThat(live()).containsExactly("23/2017011200-v1-c0-0.parquet 3");
    assertThat(parquet()).hasSize(2);
    site.at(Instant.now().plus(Duration.ofDays(3)).toString());
    assertThat(site.ok("expire", "--dry-run").json().at("/delta/files_deleted").asInt()).isOne();
    assertThat(parquet()).hasSize(2);
    site.ok("expire");
    assertThat(parquet()).hasSize(1);
    site.ok("verify");

    site.query("UPDATE $T SET play_time_ms = 1");
    assertThat(site.json("verify", "--deep").exits(6).each("differences", "check"))
        .contains("delta");
  }

  @Test
  void folderThatHoldsOtherFilesIsRefusedAndTheLoadStands() {
    TestFiles.write(site.path("lake/notes.txt"), "mine");
    site.land(0, Event.of(0, 2, 1));

    site.run("load").exits(2).says("notes.txt", "a folder of its own");

    assertThat(site.ok("status").json().get("rows").asInt()).isEqualTo(2);
    site.configure(
        TestPipeline.COLUMNS + "delta: {location: " + site.dataFiles().get(0).getParent() + "}");
    site.run("delta", "sync", "--take-over").exits(2).says("Hive would read its files");
  }

  private void crash(String at, String... args) {
    assertThatThrownBy(
            () ->
                site.run(
                    (step, subject) -> {
                      if (step == Progress.Step.COMMIT && subject.equals(at)) {
                        throw new Crash();
                      }
                    },
                    args))
        .isInstanceOf(Crash.class);
  }

  private DeltaLog log() {
    return new DeltaLog(TestLocations.of(site.path("lake")));
  }

  private List<String> live() {
    return log().files().stream()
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
    return TestFiles.files(site.path("lake")).stream()
        .filter(file -> DataFile.isOwn(site.path("lake").relativize(file).toString()))
        .toList();
  }
}
