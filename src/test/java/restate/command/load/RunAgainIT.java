package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Exit 4 says that running the same command again is safe, wherever the first one stopped. */
class RunAgainIT {
  private static final String P = "2017011200";
  private static final String MOVING = TestPipeline.COLUMNS + "source: {archive: move}\n";
  private static final String[] ROLLBACK = {"rollback", "--process-time", P};

  private final TestPipeline pipeline = TestPipeline.inMemory();
  private final List<List<Event>> versions =
      List.of(Event.of(0, 2, 1), Event.of(0, 3, 1), Event.of(0, 4, 1));

  @Test
  void rollbackThatFailedAfterItsCommitIsFinishedAndOnlyTheNextGoesFurther() {
    loadVersions();
    failAfterTheCommit(ROLLBACK);
    failAfterTheCommit(ROLLBACK);

    assertThat(pipeline.ok(ROLLBACK).each("periods", "outcome")).containsExactly("rolled-back");
    pipeline.expect(Map.of(0, versions.get(1)));
    pipeline.ok(ROLLBACK);
    pipeline.expect(Map.of(0, versions.get(0)));
  }

  @Test
  void rollbackThatALoadFinishedIsNotDoneTwiceNorOverAStraggler() {
    pipeline.configure(TestPipeline.COLUMNS + "replace: drop");
    loadVersions();
    Crash.at(pipeline, Progress.Step.PUBLISH, 2, ROLLBACK);
    pipeline.ok("load");
    pipeline.ok(ROLLBACK);
    pipeline.expect(Map.of(0, versions.get(1)));

    Crash.at(pipeline, Progress.Step.PUBLISH, 2, ROLLBACK);
    List<Event> straggler = Event.of(0, 5, 2);
    pipeline.land(P + "-2.txt", Event.tsv(straggler));
    pipeline.ok("load");
    pipeline.run(ROLLBACK).exits(3).says("--to-version");
    pipeline.expect(Map.of(0, Event.both(versions.get(0), straggler)));

    pipeline.ok("rollback", "--process-time", P, "--to-version", "3");
    pipeline.ok(ROLLBACK);
    pipeline.expect(Map.of(0, versions.get(1)));
  }

  @Test
  void reprocessThatIsRunTwiceCountsOnceForARollback() {
    loadVersions();
    pipeline.land(0, Event.of(0, 5, 1));
    failAfterTheCommit("reprocess", "--process-time", P);
    pipeline.ok("reprocess", "--process-time", P);

    pipeline.ok(ROLLBACK);

    pipeline.expect(Map.of(0, versions.get(2)));
  }

  @Test
  void filesThatTheFirstTryRemovedFromLandingAreNotDroppedAsMissing() {
    pipeline.configure(MOVING).land(0, versions.get(0));
    pipeline.land(P + "-2.txt", Event.tsv(versions.get(1)));
    String[] reprocess = {"reprocess", "--process-time", P, "--missing", "drop"};
    Crash.at(pipeline, Progress.Step.CLEAR_LANDING, 1, reprocess);
    TestFiles.delete(pipeline.path("landing/" + P + "-1.txt"));

    pipeline.run(reprocess).exits(3).says("To finish that one: restate load");
    pipeline.ok("load");

    assertThat(TestFiles.files(pipeline.path("landing"))).isEmpty();
    pipeline.expect(Map.of(0, Event.both(versions.get(0), versions.get(1))));
  }

  @Test
  void loadOfAFileThatTheFirstTryMovedAwaySucceeds() {
    pipeline.land("odd name", Event.tsv(versions.get(0)));
    String[] load = {"load", "landing/odd name", "--process-time", P};
    pipeline.configure(MOVING);
    failAfterTheCommit(load);

    pipeline.ok(load);

    pipeline.expect(Map.of(0, versions.get(0)));
    pipeline.run("load", "landing/other name", "--process-time", P).exits(2);
  }

  private void loadVersions() {
    for (List<Event> version : versions) {
      pipeline.land(0, version);
      pipeline.ok("reprocess", "--process-time", P);
    }
  }

  private void failAfterTheCommit(String... command) {
    pipeline.followedBy(
        context -> {
          throw new Failure(ErrorCode.STORAGE_FAILED, "A follower cannot write.");
        });
    assertThat(pipeline.json(command).exits(4).texts("unfinished")).isEmpty();
    pipeline.followedBy(context -> {});
  }
}
