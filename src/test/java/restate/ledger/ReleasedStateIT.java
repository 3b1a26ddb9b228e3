package restate.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.ReleasedState;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/**
 * The tables of these folders are gone, so each test first has its own made again from the archive.
 */
class ReleasedStateIT {
  private TestPipeline pipeline = TestPipeline.inMemory();

  @Test
  void interruptedRunIsFinished() {
    takeOver("interrupted");
    pipeline.ok("reprocess", "--process-time", "2017011201");

    expectFrozenRows();
  }

  @Test
  void acidTableKeepsItsCutOffAndVersions() {
    pipeline = TestPipeline.create();
    takeOver("acid");
    expectFrozenRows();

    assertThat(pipeline.ok("rollback", "--process-time", "2017011201").each("periods", "rows"))
        .containsExactly("3");
    pipeline.ok("rollback", "--process-time", "2017011201", "--to-version", "2");
    pipeline.ok("reprocess", "--process-time", "2017011200..2017011201");
    expectFrozenRows();
  }

  @Test
  @Tag("slow")
  void rollupAndDeltaCopyGoOn() {
    pipeline = TestPipeline.create();
    // The rollup's tables are not part of the stored state.
    ReleasedState.thaw("followers", pipeline)
        .run("adopt", "--take-over")
        .exits(4)
        .says("Rollup hourly is behind");
    pipeline.ok("rollup", "rebuild", "hourly", "--anew");

    CommandResult reprocess = pipeline.ok("reprocess", "--process-time", "2017011200..2017011201");

    assertThat(reprocess.json().at("/delta/version").asInt()).isEqualTo(5);
    expectFrozenRows();
  }

  @Test
  void landedKafkaFilesLoadOnce() {
    takeOver("kafka");
    pipeline.ok("reprocess", "--process-time", "2017011200", "--route", "direct");
    pipeline.ok(
        "rollback", "--process-time", "2017011200", "--to-version", "1", "--route", "direct");

    assertThat(pipeline.ok("load", "--route", "direct").each("periods", "rows"))
        .containsExactly("5");
    assertThat(pipeline.ok("verify").texts("notes"))
        .containsExactly("Of 10 records consumed from Kafka, 10 are rows, rejects or expired.");
  }

  @Test
  void filesThatWereReadByGuessingGiveTheSameRowsAgain() {
    takeOver("guesses");
    pipeline.ok("reprocess", "--process-time", "2017011200..2017011203", "--empty");
    for (int index = 0; index < 4; index++) {
      pipeline.ok("rollback", "--process-time", Event.period(index));
    }
    expectFrozenRows();

    // Today's rules apply as soon as the files are judged anew.
    pipeline
        .run("reprocess", "--process-time", "2017011202..2017011203")
        .exits(3)
        .says("source.time-format", "source.decimal-mark");
    TestFiles.write(
        pipeline.path("landing/2017011204-1.txt"),
        "d\tCafé\t2017-01-12T03:00:00Z\t1\t1\n".getBytes(Charset.forName("windows-1252")));
    pipeline.run("load").exits(3).says("is not UTF-8", "source.encoding");
  }

  @Test
  void rowsThatAVersionOfTheReleaseLacksAreNotRemovedByAStraggler() {
    // Without its files the period is not reloaded, so it keeps the version of that release.
    ReleasedState.thaw("interrupted", pipeline).backUpState();
    TestFiles.delete(pipeline.path("state/archive/2017011201"));
    TestFiles.delete(pipeline.path("landing/2017011201-1.txt"));
    pipeline.run("adopt", "--take-over").exits(3).says("Period 2017011201 was refused");
    TestFiles.copy(
        pipeline.path("backup/archive/2017011201"), pipeline.path("state/archive/2017011201"));
    HandMadeTable.insert(
        pipeline, 1, List.of(new Event("d", "k", Instant.parse("2017-01-11T20:00:00Z"), 1, 1)));
    pipeline.land("2017011201-2.txt", Event.tsv(Event.of(1, 2, 2)));

    pipeline.run("load").exits(3).says("a straggler would remove them");
  }

  private void takeOver(String name) {
    ReleasedState.thaw(name, pipeline).ok("adopt", "--take-over");
  }

  private void expectFrozenRows() {
    assertThat(pipeline.query("SELECT * FROM $T").valueStream())
        .containsExactlyInAnyOrderElementsOf(ReleasedState.expected(pipeline, "rows"));
    pipeline.ok("verify", "--deep");
  }
}
