package restate.extension.rollup;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.Peers;
import restate.testing.TestPipeline;

/** The same periods, in order, through restate, Beam and Spark. */
@Tag("peers")
class PeersIT {
  private static final RollupSpec FIXED =
      new RollupSpec("fixed", 60, 60, "device_id", 90, "each", true, "accumulating");
  private static final RollupSpec SLIDING =
      new RollupSpec("sliding", 60, 20, "device_id", 0, "each", true, "discarding");
  private static final RollupSpec SESSION =
      new RollupSpec("visits", 30, 0, "device_id", -1, "each", true, "accumulating");
  private static final RollupSpec STRICT =
      new RollupSpec("strict", 30, 0, "device_id", 0, "each", true, "accumulating");
  private static final List<RollupSpec> SPECS = List.of(FIXED, SLIDING, SESSION, STRICT);
  private static final TestPipeline SITE = TestPipeline.create();

  /**
   * Besides random devices: one with events a gap apart, one that comes back to a closed session,
   * and one that closes all.
   */
  @BeforeAll
  static void load() {
    SITE.configure(TestPipeline.COLUMNS + RollupSpec.configuration(SPECS));
    Map<Integer, List<Event>> extra =
        Map.of(
            0, List.of(event("apart", -50), event("apart", -20), event("back", -45)),
            1, List.of(event("clock", 59)),
            2, List.of(event("clock", 119)));
    for (int index = 0; index < 6; index++) {
      List<Event> events =
          Event.both(Event.of(index, 40, 1, 1, 1, 2, 3, 5), extra.getOrDefault(index, List.of()));
      SITE.land(index, index == 2 ? Event.both(events, List.of(event("back", -20))) : events);
      SITE.ok("load");
    }
    SITE.land(30, List.of(event("end", 29 * 60)));
    SITE.ok("load");
  }

  @Test
  void beamEmitsTheSamePanes() {
    List<String> args = new ArrayList<>(List.of(SITE.path("landing").toString()));
    SPECS.forEach(
        spec ->
            args.addAll(
                List.of("" + spec.size(), "" + spec.slide(), "" + spec.lateness(), spec.mode())));
    List<JsonNode> beam = Peers.run(SITE.path(""), "BeamPanes", args);

    SoftAssertions softly = new SoftAssertions();
    for (RollupSpec spec : List.of(FIXED, SLIDING, SESSION)) {
      List<Pane> theirs =
          Pane.of(beam.get(SPECS.indexOf(spec)), spec).stream()
              .filter(pane -> isCompared(pane.slot()))
              .toList();
      softly
          .assertThat(
              Pane.in(SITE, spec).stream()
                  .filter(pane -> isCompared(pane.slot()) && !pane.retraction()))
          .as(spec.name())
          .hasSizeGreaterThan(50)
          .containsExactlyInAnyOrderElementsOf(theirs);
    }
    softly.assertAll();
    assertThat(Pane.of(beam.get(3), STRICT))
        .as("Beam forgets a closed session, which restate lets a row in time join")
        .filteredOn(pane -> pane.slot().key().equals("back") && pane.timing().equals("on_time"))
        .extracting(pane -> pane.value().n())
        .containsExactly(1L, 1L);
    assertThat(STRICT.result(SITE))
        .containsEntry(
            new RollupSpec.Slot("back", event("back", -45).time(), event("back", 10).time()),
            new RollupSpec.Value(2, 2));
  }

  @Test
  void sparkEndsWithTheSameWindows() {
    List<JsonNode> spark =
        Peers.run(
            SITE.path(""),
            "SparkWindows",
            List.of(
                SITE.path("landing").toString(),
                "window(event_time, '1 hour')",
                "150 minutes",
                "window(event_time, '1 hour', '20 minutes')",
                "60 minutes",
                "session_window(event_time, '30 minutes')",
                "720 minutes",
                "session_window(event_time, '30 minutes')",
                "60 minutes"));

    List<Map<RollupSpec.Slot, RollupSpec.Value>> theirs =
        SPECS.stream()
            .map(
                spec ->
                    spark
                        .get(SPECS.indexOf(spec))
                        .valueStream()
                        .collect(toMap(spec::slot, RollupSpec::value)))
            .toList();
    for (RollupSpec spec : List.of(FIXED, SLIDING, SESSION)) {
      Predicate<RollupSpec.Slot> compared =
          slot -> isCompared(slot) && !(spec.isSession() && slot.key().equals("apart"));
      assertThat(Maps.filterKeys(spec.result(SITE), compared::test))
          .as(spec.name())
          .hasSizeGreaterThan(30)
          .isEqualTo(Maps.filterKeys(theirs.get(SPECS.indexOf(spec)), compared::test));
    }
    assertThat(
            List.of(
                sessions(SESSION.result(SITE).keySet(), "apart"),
                sessions(theirs.get(2).keySet(), "apart")))
        .as("Spark joins events that are exactly a gap apart")
        .containsExactly(2L, 1L);
    assertThat(
            List.of(
                sessions(STRICT.result(SITE).keySet(), "back"),
                sessions(theirs.get(3).keySet(), "back")))
        .as("Spark forgets a closed session")
        .containsExactly(1L, 2L);
    assertThat(rows(STRICT.result(SITE)))
        .as("but leaves out the same rows")
        .isEqualTo(rows(theirs.get(3)));
  }

  private static long sessions(Collection<RollupSpec.Slot> slots, String key) {
    return slots.stream().filter(slot -> slot.key().equals(key)).count();
  }

  private static long rows(Map<RollupSpec.Slot, RollupSpec.Value> result) {
    return Maps.filterKeys(result, PeersIT::isCompared).values().stream()
        .mapToLong(RollupSpec.Value::n)
        .sum();
  }

  private static boolean isCompared(RollupSpec.Slot slot) {
    return !slot.key().equals("end");
  }

  private static Event event(String device, int minute) {
    return new Event(device, "PLAY", Event.start(0).plusSeconds(60L * minute), 1, 0);
  }
}
