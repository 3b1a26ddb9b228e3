package restate.table.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import restate.commit.StepFaultIT;
import restate.report.Progress;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.HandMadeTable;
import restate.testing.RouteAndLayout;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** What every route and layout must do. {@link StepFaultIT} adds a fault at each step. */
@ParameterizedClass
@MethodSource("restate.testing.RouteAndLayout#tested")
public class RouteIT {
  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};

  private final TestPipeline site = TestPipeline.create();
  private final RouteAndLayout way;

  RouteIT(RouteAndLayout way) {
    this.way = way;
    configure("");
  }

  @Test
  void loadsAddsAStragglerReplacesAndRollsBack() {
    List<Event> first = site.land(0, Event.of(0, 9, 1, 2));
    List<Event> other = site.land(1, Event.of(1, 5, 2));
    assertThat(site.ok("load").texts("warnings")).isEmpty();
    List<Event> straggler = Event.of(0, 4, 2, 7);
    site.land("2017011200-2.txt", Event.tsv(straggler));
    site.ok("load");
    site.expect(Map.of(0, Event.both(first, straggler), 1, other));

    List<Event> fixed = site.land(0, Event.of(0, 3, 3));
    site.run(REPROCESS).exits(3).says("--missing");
    site.ok("reprocess", "--process-time", "2017011200", "--missing", "drop");
    site.expect(Map.of(0, fixed, 1, other));
    assertThat(site.partitions()).hasSize(way.isAcid() ? 4 : 2);

    site.ok("rollback", "--process-time", "2017011200");
    site.expect(Map.of(0, Event.both(first, straggler), 1, other));
    site.ok("verify");
    assertThat(TestFiles.files(site.path("landing"))).isEmpty();
    assertThat(TestFiles.files(site.path("state/staging"))).isEmpty();
    assertDataFiles(4);
  }

  @Test
  void refusedPeriodStaysInLandingAndHoldsUpNoOther() {
    Path bad = site.land("2017011201-1.txt", Event.tsv(Event.of(1, 2, 1)) + "d\tk\tsoon\t1\t1\n");
    Map<Integer, List<Event>> good =
        Map.of(0, site.land(0, Event.of(0, 3, 1)), 2, site.land(2, Event.of(2, 3, 1)));

    site.run("load").exits(3).says("2017011201-1.txt, line 3");

    site.expect(good);
    assertThat(TestFiles.files(site.path("landing"))).containsExactly(bad);
  }

  @Test
  @Tag("slow")
  void dryRunChangesNothing() {
    List<Event> first = site.land(0, Event.of(0, 4, 1));
    assertThat(site.ok("load", "--dry-run").each("periods", "rows")).containsExactly("4");
    site.ok("load");
    site.land(0, Event.of(0, 6, 2));
    List<Path> before = TestFiles.files(site.path(""));

    CommandResult plan = site.ok("reprocess", "--process-time", "2017011200", "--dry-run");

    assertThat(plan.each("periods", "rows")).containsExactly("6");
    assertThat(String.join("\n", plan.texts("sql")))
        .contains(way == RouteAndLayout.DIRECT ? "LOCATION" : way.statement());
    assertThat(TestFiles.files(site.path(""))).isEqualTo(before);
    site.expect(Map.of(0, first));
  }

  @Test
  @Tag("slow")
  void overwriteNeverLeavesThePeriodAbsent() {
    configure("replace: overwrite");
    site.land(0, Event.of(0, 6, 1, 2));
    site.ok("load");
    List<Event> fixed = site.land(0, Event.of(0, 6, 1, 3));
    List<Integer> seen = new ArrayList<>();

    site.run(
            (step, subject) -> {
              if (step == Progress.Step.PUBLISH || step == Progress.Step.COUNT) {
                seen.add(site.query("SELECT * FROM $T WHERE event_hour = '23'").size());
              }
            },
            REPROCESS)
        .exits(0);

    assertThat(seen).hasSizeGreaterThan(way.isAcid() ? 1 : 2).containsOnly(3);
    site.expect(Map.of(0, fixed));
  }

  @Test
  @Tag("slow")
  void droppedRowsDoNotComeBackFromATableThatKeepsItsFiles() {
    assumeFalse(way.isAcid());
    HandMadeTable.create(site, "EXTERNAL", "string", "'external.table.purge'='false'");
    HandMadeTable.insert(site, 0, Event.of(0, 3, 5));
    site.query("ALTER TABLE $T SET FILEFORMAT ORC");
    site.ok("adopt");
    site.land(0, Event.of(0, 4, 1));
    site.ok(REPROCESS);
    List<Event> fixed = site.land(0, Event.of(0, 4, 2));
    site.ok(REPROCESS);

    site.query("MSCK REPAIR TABLE $T");

    site.expect(Map.of(0, fixed));
  }

  @Test
  void connectionThatBreaksAfterTheRowsAreSentDoublesNone() throws IOException {
    site.land(0, Event.of(0, 6, 1, 2));
    try (FaultyProxy wire = new FaultyProxy(SharedHive.url())) {
      site.with("RESTATE_URL", wire.url());
      wire.arm(FaultyProxy.Fault.CUT_AFTER, way.statement());
      assertThat(site.json("load").exits(4).errorCode()).isEqualTo("outcome-unknown");

      List<Event> fixed = site.land(0, Event.of(0, 5, 1, 3));
      site.ok(REPROCESS);

      site.expect(Map.of(0, fixed));
      assertDataFiles(2);
    }
  }

  @Test
  @Tag("slow")
  void periodWithMoreHoursThanWritersKeepsEveryRow() {
    List<Event> events = site.land(0, Event.of(0, 450, IntStream.range(0, 150).toArray()));

    site.ok("load");

    site.expect(Map.of(0, events));
    site.ok("verify", "--deep");
    List<Event> other = site.land(1, Event.of(1, 2, 2));
    site.ok("load");
    List<Event> fixed = site.land(0, Event.of(0, 2, 1));
    site.ok(REPROCESS);
    site.expect(Map.of(0, fixed, 1, other));
  }

  @Test
  @Tag("slow")
  void anotherRouteFinishesWhatThisOneBegan() {
    List<Event> events = site.land(0, Event.of(0, 6, 1, 2));
    Crash.at(site, Progress.Step.COUNT, 1, "load");

    site.ok(
        "load",
        "--route",
        switch (way) {
          case DIRECT, ACID_ON_CLUSTER -> "staged";
          case ACID -> "cluster";
          case STAGED, CLUSTER -> "direct";
        });
    site.expect(Map.of(0, events));
    assertDataFiles(2);
  }

  /** An acid table keeps what it has deleted until it is compacted. */
  private void assertDataFiles(int count) {
    if (!way.isAcid()) {
      assertThat(site.dataFiles()).hasSize(count);
    }
  }

  private void configure(String more) {
    site.configure(way.configuration() + more);
  }
}
