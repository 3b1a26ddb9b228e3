package restate.table.hive.load;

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

/** What every route and layout of Hive must do, beyond {@code EventTableContractIT}. */
@ParameterizedClass
@MethodSource("restate.testing.RouteAndLayout#tested")
public class RouteIT {
  private static final String[] REPROCESS = {"reprocess", "--process-time", "2017011200"};

  private final TestPipeline pipeline = TestPipeline.create();
  private final RouteAndLayout setup;

  RouteIT(RouteAndLayout setup) {
    this.setup = setup;
    configure("");
  }

  @Test
  @Tag("slow")
  void refusedPeriodStaysInLandingAndHoldsUpNoOther() {
    Path bad =
        pipeline.land("2017011201-1.txt", Event.tsv(Event.of(1, 2, 1)) + "d\tk\tsoon\t1\t1\n");
    Map<Integer, List<Event>> good =
        Map.of(0, pipeline.land(0, Event.of(0, 3, 1)), 2, pipeline.land(2, Event.of(2, 3, 1)));

    pipeline.run("load").exits(3).says("2017011201-1.txt, line 3");

    pipeline.expect(good);
    assertThat(TestFiles.files(pipeline.path("landing"))).containsExactly(bad);
  }

  @Test
  @Tag("slow")
  void dryRunChangesNothing() {
    configure("replace: drop");
    List<Event> first = pipeline.land(0, Event.of(0, 4, 1));
    assertThat(pipeline.ok("load", "--dry-run").each("periods", "rows")).containsExactly("4");
    pipeline.ok("load");
    pipeline.land(0, Event.of(0, 6, 2));
    List<Path> before = TestFiles.files(pipeline.path(""));

    CommandResult plan = pipeline.ok("reprocess", "--process-time", "2017011200", "--dry-run");

    assertThat(plan.each("periods", "rows")).containsExactly("6");
    assertThat(String.join("\n", plan.texts("sql"))).contains(setup.statement());
    assertThat(TestFiles.files(pipeline.path(""))).isEqualTo(before);
    pipeline.expect(Map.of(0, first));
  }

  @Test
  @Tag("slow")
  void reprocessNeverLeavesThePeriodAbsent() {
    pipeline.land(0, Event.of(0, 6, 1, 2));
    pipeline.ok("load");
    List<Event> fixed = pipeline.land(0, Event.of(0, 6, 1, 3));
    List<Integer> seen = new ArrayList<>();

    pipeline
        .run(
            (step, subject) -> {
              if (step == Progress.Step.PUBLISH || step == Progress.Step.COUNT) {
                seen.add(pipeline.query("SELECT * FROM $T WHERE event_hour = '23'").size());
              }
            },
            REPROCESS)
        .exits(0);

    assertThat(seen).hasSizeGreaterThan(setup.isAcid() ? 1 : 2).containsOnly(3);
    pipeline.expect(Map.of(0, fixed));
  }

  @Test
  @Tag("slow")
  void droppedRowsDoNotComeBackFromATableThatKeepsItsFiles() {
    assumeFalse(setup.isAcid() || setup == RouteAndLayout.FILES);
    HandMadeTable.create(pipeline, "EXTERNAL", "string", "'external.table.purge'='false'");
    HandMadeTable.insert(pipeline, 0, Event.of(0, 3, 5));
    pipeline.query("ALTER TABLE $T SET FILEFORMAT ORC");
    pipeline.ok("adopt");
    pipeline.land(0, Event.of(0, 4, 1));
    pipeline.ok(REPROCESS);
    List<Event> fixed = pipeline.land(0, Event.of(0, 4, 2));
    pipeline.ok(REPROCESS);

    pipeline.query("MSCK REPAIR TABLE $T");

    pipeline.expect(Map.of(0, fixed));
  }

  @Test
  @Tag("slow")
  void connectionThatBreaksAfterTheRowsAreSentDoublesNone() throws IOException {
    pipeline.land(0, Event.of(0, 6, 1, 2));
    try (FaultyProxy proxy = new FaultyProxy(SharedHive.url())) {
      pipeline.with("RESTATE_URL", proxy.url());
      proxy.arm(FaultyProxy.Fault.CUT_AFTER, setup.statement());
      assertThat(pipeline.json("load").exits(4).errorCode()).isEqualTo("outcome-unknown");

      List<Event> fixed = pipeline.land(0, Event.of(0, 5, 1, 3));
      pipeline.ok(REPROCESS);

      pipeline.expect(Map.of(0, fixed));
      assertDataFiles(2);
    }
  }

  @Test
  @Tag("slow")
  void periodWithMoreHoursThanWritersKeepsEveryRow() {
    List<Event> events = pipeline.land(0, Event.of(0, 450, IntStream.range(0, 150).toArray()));

    pipeline.ok("load");

    pipeline.expect(Map.of(0, events));
    pipeline.ok("verify", "--deep");
    List<Event> other = pipeline.land(1, Event.of(1, 2, 2));
    pipeline.ok("load");
    List<Event> fixed = pipeline.land(0, Event.of(0, 2, 1));
    pipeline.ok(REPROCESS);
    pipeline.expect(Map.of(0, fixed, 1, other));
  }

  @Test
  @Tag("slow")
  void anotherRouteFinishesWhatThisOneBegan() {
    List<Event> events = pipeline.land(0, Event.of(0, 6, 1, 2));
    Crash.at(pipeline, Progress.Step.COUNT, 1, "load");

    pipeline.ok(
        "load",
        "--route",
        switch (setup) {
          case DIRECT, FILES, ACID -> "staged";
          case STAGED -> "direct";
        });
    pipeline.expect(Map.of(0, events));
    assertDataFiles(2);
  }

  /** An acid table keeps what it has deleted until it is compacted. */
  private void assertDataFiles(int count) {
    if (!setup.isAcid()) {
      assertThat(pipeline.dataFiles()).hasSize(count);
    }
  }

  private void configure(String more) {
    pipeline.configure(setup.configuration() + more);
  }
}
