package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import restate.report.Progress;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Exit 4 says that running the same command again is safe, wherever the first one stopped. */
class RunAgainIT {
  private static final String P = "2017011200";
  private static final String DIRECT = TestPipeline.COLUMNS + "route: direct\n";
  private static final String MOVING = DIRECT + "source: {archive: move}\n";
  private static final String[] ROLLBACK = {"rollback", "--process-time", P};

  private final TestPipeline site = TestPipeline.create().configure(DIRECT);
  private final List<List<Event>> versions =
      List.of(Event.of(0, 2, 1), Event.of(0, 3, 1), Event.of(0, 4, 1));

  @Test
  void rollbackThatFailedAfterItsCommitIsFinishedAndOnlyTheNextGoesFurther() {
    loadVersions();
    failAfterTheCommit(DIRECT, ROLLBACK);
    failAfterTheCommit(DIRECT, ROLLBACK);

    assertThat(site.ok(ROLLBACK).each("periods", "outcome")).containsExactly("rolled-back");
    site.expect(Map.of(0, versions.get(1)));
    site.ok(ROLLBACK);
    site.expect(Map.of(0, versions.get(0)));
  }

  @Test
  void rollbackThatALoadFinishedIsNotDoneTwiceNorOverAStraggler() {
    loadVersions();
    Crash.at(site, Progress.Step.PUBLISH, 2, ROLLBACK);
    site.ok("load");
    site.ok(ROLLBACK);
    site.expect(Map.of(0, versions.get(1)));

    Crash.at(site, Progress.Step.PUBLISH, 2, ROLLBACK);
    List<Event> straggler = Event.of(0, 5, 2);
    site.land(P + "-2.txt", Event.tsv(straggler));
    site.ok("load");
    site.run(ROLLBACK).exits(3).says("--to-version");
    site.expect(Map.of(0, Event.both(versions.get(0), straggler)));

    site.ok("rollback", "--process-time", P, "--to-version", "3");
    site.ok(ROLLBACK);
    site.expect(Map.of(0, versions.get(1)));
  }

  @Test
  void reprocessThatIsRunTwiceCountsOnceForARollback() {
    loadVersions();
    site.land(0, Event.of(0, 5, 1));
    failAfterTheCommit(DIRECT, "reprocess", "--process-time", P);
    site.ok("reprocess", "--process-time", P);

    site.ok(ROLLBACK);

    site.expect(Map.of(0, versions.get(2)));
  }

  @Test
  void filesThatTheFirstTryRemovedFromLandingAreNotDroppedAsMissing() {
    site.configure(MOVING).land(0, versions.get(0));
    site.land(P + "-2.txt", Event.tsv(versions.get(1)));
    String[] reprocess = {"reprocess", "--process-time", P, "--missing", "drop"};
    Crash.at(site, Progress.Step.CLEAR_LANDING, 1, reprocess);
    TestFiles.delete(site.path("landing/" + P + "-1.txt"));

    site.run(reprocess).exits(3).says("To finish that one: restate load");
    site.ok("load");

    assertThat(TestFiles.files(site.path("landing"))).isEmpty();
    site.expect(Map.of(0, Event.both(versions.get(0), versions.get(1))));
  }

  @Test
  void loadOfAFileThatTheFirstTryMovedAwaySucceeds() {
    site.land("odd name", Event.tsv(versions.get(0)));
    String[] load = {"load", "landing/odd name", "--process-time", P};
    failAfterTheCommit(MOVING, load);

    site.ok(load);

    site.expect(Map.of(0, versions.get(0)));
    site.run("load", "landing/other name", "--process-time", P).exits(2);
  }

  private void loadVersions() {
    for (List<Event> version : versions) {
      site.land(0, version);
      site.ok("reprocess", "--process-time", P);
    }
  }

  /** A file is in the way of the Delta copy, which is written after the table. */
  private void failAfterTheCommit(String configuration, String... command) {
    TestFiles.write(site.path("in-the-way"), "");
    site.configure(configuration + "delta: {location: in-the-way/copy}");
    assertThat(site.json(command).exits(4).texts("unfinished")).isEmpty();
    site.configure(configuration);
  }
}
