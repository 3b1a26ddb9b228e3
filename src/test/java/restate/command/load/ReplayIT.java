package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.table.StoredTable;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** An edit of the ledger stands for a release that reads the same bytes in another way. */
class ReplayIT {
  private static final String P = "2017011200";

  private final TestPipeline pipeline = TestPipeline.inMemory();

  @Test
  void rollbackAndStragglerReadAFileAsItWasRecorded() {
    TestFiles.write(
        pipeline.path("landing/" + P + "-1.txt"),
        "d\tŁódź\t2017-01-11T23:00:00Z\t1\t1\n".getBytes(Charset.forName("windows-1250")));
    pipeline.configure(TestPipeline.COLUMNS + "source: {encoding: windows-1250}").ok("load");
    pipeline.configure(TestPipeline.COLUMNS).ok("reprocess", "--process-time", P, "--empty");
    editFirstIntent(
        "\"encoding\":\"windows-1250\",\"null_marker\"", "\"encoding\":null,\"null_marker\"");

    pipeline.ok("rollback", "--process-time", P);
    pipeline.land(P + "-2.txt", "d\tŞişli\t2017-01-11T23:00:00Z\t1\t1\n");
    pipeline.ok("load");

    assertThat(pipeline.query("SELECT event_type FROM $T").findValuesAsText("event_type"))
        .containsExactlyInAnyOrder("Łódź", "Şişli");
  }

  @Test
  void filesThatNoLongerGiveTheirCountsAreRefused() {
    pipeline.land(P + "-1.txt", "d\tk\t1/11/2017 23:00\t1\t1\nd\tk\t1/13/2017 00:00\t1\t1\n");
    pipeline.ok("load");
    editFirstIntent("month-first", "day-first");
    pipeline.land(P + "-2.txt", Event.tsv(Event.of(0, 2, 5)));
    pipeline.run("load").exits(3).says("no longer read as they did", "2017011123");

    pipeline.ok("reprocess", "--process-time", P);
    pipeline.run("rollback", "--process-time", P).exits(3).says("no longer read as they did");

    assertThat(pipeline.query("SELECT 1 FROM $T")).hasSize(4);
  }

  @Test
  void recoveryThatGivesOtherCountsIsRefused() {
    pipeline.land(0, Event.of(0, 3, 1));
    Crash.at(pipeline, Progress.Step.COMMIT, 1, "load");
    editFirstIntent("\"records\":3", "\"records\":4");

    pipeline.run("load").exits(3).says("gives 3 records instead of 4");
  }

  private void editFirstIntent(String from, String to) {
    Path intent = pipeline.path("state/ledger/000000/000000003.json");
    assertThat(TestFiles.read(intent)).contains(from);
    TestFiles.write(intent, TestFiles.read(intent).replace(from, to));
    pipeline.data().properties().remove(StoredTable.POSITION);
  }
}
