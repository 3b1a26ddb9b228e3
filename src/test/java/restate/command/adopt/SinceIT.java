package restate.command.adopt;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.model.EventHour;
import restate.model.PeriodHour;
import restate.model.PeriodId;
import restate.testing.Event;
import restate.testing.HandMadeTable;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A table whose earlier periods are another job's, with process times of that job's own. */
class SinceIT {
  private static final String[] ADOPT = {"adopt", "--since", Event.period(2)};

  private final TestPipeline pipeline = TestPipeline.inMemory();
  private final Map<Integer, List<Event>> table = new HashMap<>();

  @BeforeEach
  void otherJobLoadsOnePeriod() {
    HandMadeTable.create(pipeline);
    table.put(0, HandMadeTable.insert(pipeline, 0, Event.of(0, 3, 1)));
  }

  @Test
  void earlierPeriodsAreNeverLoadedOrMoved() {
    pipeline.configure(TestPipeline.COLUMNS + "source: {archive: move}");
    pipeline.land(0, Event.of(0, 5, 1));
    Path theirs = pipeline.land(Event.period(1) + "-1.txt", Event.tsv(Event.of(1, 2, 1)));
    table.put(2, pipeline.land(2, Event.of(2, 4, 0)));
    pipeline.ok(ADOPT);

    assertThat(pipeline.ok("load").texts("warnings")).isEmpty();

    assertThat(TestFiles.files(pipeline.path("landing"))).hasSize(2).contains(theirs);
    for (String command :
        List.of("load", "load " + theirs, "reprocess", "reprocess --empty", "rollback")) {
      String line = command + " --process-time " + Event.period(1);
      pipeline.run(line.split(" ", -1)).exits(2).says("is another job's");
    }
    pipeline.expect(table);
    pipeline.ok("verify", "--deep");
    assertThat(pipeline.ok("status").each("periods", "process_time"))
        .containsExactly(Event.period(2));
    assertThat(pipeline.run("check", theirs.toString()).exits(0).out()).contains("another job's");
    pipeline.run("wait", "--event-time", Event.period(-1), "--timeout", "0s").exits(6);
  }

  @Test
  void rebuiltLedgerKnowsThePeriod() {
    pipeline.land(1, Event.of(1, 2, 1));
    table.put(2, pipeline.land(2, Event.of(2, 4, 0)));
    pipeline.ok(ADOPT);
    pipeline.ok("load");
    TestFiles.delete(pipeline.path("state"));

    pipeline.run("adopt", "--since", Event.period(3)).exits(2).says("Rebuild that ledger first");
    assertThat(pipeline.ok("adopt").each("periods", "process_time"))
        .containsExactly(Event.period(2));

    pipeline.ok("load");
    pipeline.expect(table);
  }

  @Test
  void periodMovesOnlyWhereNoRowIsDoubledOrDisowned() {
    pipeline.ok(ADOPT);
    assertThat(pipeline.run(ADOPT).exits(0).out()).contains("Nothing to do");
    pipeline.backUpState();
    pipeline.ok("adopt", "--since", Event.period(3));
    List<Event> earlier = pipeline.land(2, Event.of(2, 4, 0));

    pipeline.restoreState();
    pipeline.run("load").exits(2).says("older than");
    pipeline.ok("adopt", "--take-over");
    table.put(3, pipeline.land(3, Event.of(3, 4, 0)));
    pipeline.ok("load");
    pipeline.expect(table);

    pipeline.run("adopt", "--since", Event.period(4)).exits(2).says("The ledger has period");
    pipeline.run(ADOPT).exits(2).says("would double", "--force");
    pipeline.ok("adopt", "--since", Event.period(2), "--force", "--reason", "it stopped earlier");
    pipeline.ok("load");
    table.put(2, earlier);
    pipeline.expect(table);
  }

  @Test
  void periodWhoseRowsTheOtherJobHasIsRefused() {
    pipeline.land(2, HandMadeTable.insert(pipeline, 1, Event.of(2, 4, 1)));

    pipeline.run(ADOPT).exits(2).says("the other job has loaded period " + Event.period(2));

    assertThat(pipeline.data().properties()).isEmpty();
    pipeline.ok("adopt", "--since", Event.period(3));
  }

  @ParameterizedTest
  @CsvSource({"-2, -2, 'another time zone, UTC+02:00'", "0, -1, the arrival time"})
  void keysThatFollowAnotherTimeAreRefused(int first, int second, String cause) {
    pipeline.data().drop(any -> true);
    pipeline
        .data()
        .insert(
            PeriodHour.of(new EventHour(Event.period(0)), new PeriodId(Event.period(0))),
            Stream.of(first, second)
                .map(hour -> List.<Object>of("d", "k", Event.start(hour), 1L, 1L))
                .toList());

    pipeline.run(ADOPT).exits(2).says(cause, "--force");
    assertThat(
            pipeline
                .ok("init", "--table", pipeline.table(), "--config", "new.yaml")
                .texts("warnings"))
        .singleElement()
        .asString()
        .contains(cause);
  }

  @Test
  void mirrorLeavesOutItsOwnOtherJobsPeriods() {
    TestPipeline primary = pipeline.neighbour();
    primary.land(0, table.get(0));
    table.put(2, primary.land(2, Event.of(2, 4, 0)));
    primary.ok("load");
    pipeline.configure("mirror: {of: " + primary.path("state") + "}");

    pipeline.ok(ADOPT);
    pipeline.ok("load");

    pipeline.expect(table);
    pipeline.ok("verify");
    pipeline
        .run("mirror", "repair", "--process-time", Event.period(0))
        .exits(2)
        .says("another job's");
  }

  @Test
  void promotedMirrorAndCopyLeaveTheOtherJobsFilesAlone() {
    pipeline.land(0, table.get(0));
    List<Event> ours = pipeline.land(2, Event.of(2, 4, 0));
    pipeline.ok(ADOPT);
    pipeline.ok("load");
    String landing = TestPipeline.COLUMNS + "landing: " + pipeline.path("landing");
    TestPipeline mirror =
        pipeline.neighbour().configure("mirror: {of: " + pipeline.path("state") + "}");
    mirror.ok("load");
    mirror.ok("mirror", "promote");
    TestPipeline copy = pipeline.neighbour().configure(landing);
    copy.ok("adopt", "--from-table", pipeline.table(), "--since", Event.period(2));

    for (TestPipeline other : List.of(mirror.configure(landing), copy)) {
      other.ok("load");
      other.expect(Map.of(2, ours));
    }
  }
}
