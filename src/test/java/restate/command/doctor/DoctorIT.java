package restate.command.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class DoctorIT {
  private final TestPipeline pipeline = TestPipeline.create();

  @Test
  void soundSetUpPassesAndIsLeftAsItWas() {
    CommandResult doctor = pipeline.ok("doctor");

    assertThat(doctor.each("checks", "check"))
        .contains("state", "landing", "hive", "table", "staging", "route");
    assertThat(doctor.out()).contains("The direct route would work");
    assertThat(doctor.each("checks", "result")).doesNotContain("fault", "skipped");
    assertThat(TestFiles.files(pipeline.path("state"))).isEmpty();
    assertThat(pipeline.query("SHOW TABLES LIKE '$T'")).isEmpty();
  }

  @Test
  void namesEachFault() {
    pipeline.configure("landing: nowhere");

    assertThat(pipeline.json("doctor").exits(6).says("landing, table").errorCode())
        .isEqualTo("fault-found");
  }

  @Test
  @Tag("slow")
  void stagingThatTheServerCannotSeeStopsALoadBeforeAnyChange() {
    // The same address is another folder for each process.
    String elsewhere = "/proc/self/cwd/target/unseen-" + pipeline.table();
    assumeTrue(Files.isDirectory(Path.of("/proc/self/cwd")));
    List<Event> loaded = pipeline.land(0, Event.of(0, 5, 1));
    pipeline.ok("load");
    pipeline.configure(TestPipeline.COLUMNS + "staging: " + elsewhere);

    pipeline.run("doctor").exits(6).says("staging");
    assertThat(pipeline.json("reprocess", "--process-time", "2017011200").exits(4).errorCode())
        .isEqualTo("staging-not-visible");

    pipeline.expect(Map.of(0, loaded));
    TestFiles.delete(Path.of(elsewhere));
  }

  @Test
  void initChoosesTheDirectRouteOnlyWhereItWorks() {
    List<Event> events = pipeline.land(0, Event.of(0, 5, 1));
    String[] init = {
      "init", "landing", "--table", pipeline.table(), "--config", "new.yaml", "--dry-run"
    };
    assertThat(pipeline.run(init).exits(0).out()).contains("\nroute: direct");

    pipeline.configure(TestPipeline.COLUMNS + "stored-as: textfile").ok("load");
    assertThat(pipeline.run(init).exits(0).out())
        .contains("# route: direct", "it is not stored as ORC");
    pipeline.expect(Map.of(0, events));
  }

  @Test
  @Tag("slow")
  void locationOfANewTableIsTried() {
    pipeline.configure(TestPipeline.COLUMNS + "layout: files\nlocation: lake");
    assertThat(pipeline.run("doctor").exits(0).out())
        .contains(pipeline.path("lake").toString(), "as layout: files needs");

    TestFiles.write(pipeline.path("lake/dt=2017-01-11/part-0.parquet"), "theirs");
    assertThat(pipeline.run("doctor").exits(6).out()).contains("already holds files");
  }

  @Test
  void tableFolderThatRestateDoesNotShareIsAFaultOnTheDirectRoute() {
    assumeTrue(Files.isDirectory(Path.of("/proc/self/cwd")));
    pipeline.query("CREATE DATABASE db_$T LOCATION 'file:/proc/self/cwd/unseen-$T'");
    pipeline.named("db_" + pipeline.table() + ".events");
    assertThat(pipeline.ok("doctor").out()).contains("do not share");
    pipeline.configure(TestPipeline.COLUMNS + "route: direct").run("doctor").exits(6).says("route");
  }
}
