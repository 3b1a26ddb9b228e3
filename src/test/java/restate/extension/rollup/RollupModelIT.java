package restate.extension.rollup;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.testing.CommandResult;
import restate.testing.Crash;
import restate.testing.Event;
import restate.testing.RouteAndLayout;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/**
 * Random rollups through random loads, corrections and crashes, against a recomputation in memory.
 * More: {@code -Dseeds=20}, which go through the routes and layouts in turn.
 */
@Tag("slow")
class RollupModelIT {
  private static final int MOVES = Integer.getInteger("moves", 5);
  private static final int PERIODS = 6;
  private static final List<String> EARLY =
      List.of(
          "each", "none", "every 3h", "after 3 rows", "when n >= 2", "when play_time_ms > 3000000");

  private final TestPipeline pipeline = TestPipeline.create();
  private final Map<Integer, List<Event>> table = new TreeMap<>();
  private final Map<Integer, Deque<List<Event>>> replaced = new HashMap<>();
  private final Map<RollupSpec, PaneModel> models = new LinkedHashMap<>();
  private final List<String> log = new ArrayList<>();
  private Random random;

  static IntStream seeds() {
    return IntStream.rangeClosed(
        Integer.getInteger("first-seed", 1), Integer.getInteger("seeds", 1));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void resultsAndPanesFollowTheModel(int seed) {
    random = new SplittableRandom(seed).longs(1).mapToObj(Random::new).findFirst().orElseThrow();
    int size = pick(List.of(20, 60, 150));
    List<RollupSpec> specs =
        List.of(
            spec("a", size, pick(List.of(size, size, 15))),
            spec("b", pick(List.of(20, 45, 70)), 0));
    specs.forEach(spec -> models.put(spec, new PaneModel(spec)));
    log.add(
        List.of(RouteAndLayout.values())
                .get((seed - 1) % RouteAndLayout.values().length)
                .configuration()
            + RollupSpec.configuration(specs));
    pipeline.configure(log.get(0));
    try {
      load(List.of(0, 2, 3));
      for (int move = 0; move < MOVES; move++) {
        move(move);
      }
      models.forEach(
          (spec, model) ->
              assertThat(Pane.in(pipeline, spec))
                  .as(spec.name())
                  .containsExactlyInAnyOrderElementsOf(model.panes));
      pipeline.ok("verify", "--deep");
    } catch (AssertionError e) {
      throw new AssertionError("After " + String.join("\n", log) + "\n" + e.getMessage(), e);
    }
  }

  private RollupSpec spec(String name, int size, int slide) {
    return new RollupSpec(
        name,
        size,
        slide,
        pick(List.of("device_id", "device_id", "event_type", "")),
        pick(List.of(-1, 0, 40)),
        pick(EARLY),
        random.nextInt(3) > 0,
        pick(List.of("accumulating", "discarding", "retracting")));
  }

  private void move(int move) {
    List<Integer> missing =
        IntStream.range(0, PERIODS).filter(index -> !table.containsKey(index)).boxed().toList();
    List<Integer> corrected =
        replaced.keySet().stream()
            .filter(index -> !replaced.get(index).isEmpty())
            .sorted()
            .toList();
    int index = pick(List.copyOf(table.keySet()));
    if (move % 2 == 0 && !missing.isEmpty()) {
      load(List.of(pick(missing)));
    } else if (move % 4 == 3 && !corrected.isEmpty()) {
      int back = pick(corrected);
      table.put(back, replaced.get(back).pop());
      command(Set.of(back), "rollback", "--process-time", Event.period(back));
    } else if (move % 2 == 1) {
      replaced.computeIfAbsent(index, key -> new ArrayDeque<>()).push(table.get(index));
      table.put(index, events(index));
      TestFiles.write(
          pipeline.path("fix-" + move + "/" + Event.period(index) + "-1.txt"),
          Event.tsv(table.get(index)));
      command(
          Set.of(index),
          "reprocess",
          "--process-time",
          Event.period(index),
          "--from",
          "fix-" + move,
          "--missing",
          "drop");
    } else {
      List<Event> stragglers = events(index);
      replaced.computeIfAbsent(index, key -> new ArrayDeque<>()).push(table.get(index));
      table.merge(index, stragglers, Event::both);
      pipeline.land(Event.period(index) + "-" + (move + 2) + ".txt", Event.tsv(stragglers));
      command(Set.of(index), "load");
    }
  }

  private void load(List<Integer> periods) {
    periods.forEach(index -> table.put(index, pipeline.land(index, events(index))));
    command(Set.copyOf(periods), "load");
  }

  /** Around midnight, with null keys, wrong clocks, and times that fall on a window's bounds. */
  private List<Event> events(int index) {
    int newest = pick(List.of(0, 0, 2));
    return Stream.generate(
            () ->
                new Event(
                    pick(List.of("a", "b", "c", "\\N")),
                    pick(List.of("PLAY", "STOP")),
                    Event.start(index - newest - pick(List.of(0, 0, 1, 1, 2, 3, 5, -2)))
                        .plusSeconds(300L * random.nextInt(12))
                        .plusMillis(pick(List.of(0, 0, 1, 250))),
                    1 + random.nextInt(3_600_000),
                    0))
        .limit(6 + random.nextInt(12))
        .toList();
  }

  private void command(Set<Integer> written, String... args) {
    int crashAt = random.nextInt(20);
    log.add(String.join(" ", args) + " of " + written + ", crashing at " + crashAt);
    Optional<CommandResult> outcome = Crash.inRollups(pipeline, crashAt, args);
    if (outcome.isEmpty()) {
      pipeline.ok("load");
    }
    models.forEach(
        (spec, model) -> {
          int before = model.panes.size();
          long leftOut = model.run(table, written, !args[0].equals("load"));
          assertThat(spec.result(pipeline)).as(spec.name()).isEqualTo(spec.result(table));
          outcome.ifPresent(
              done ->
                  assertThat(
                          done.json()
                              .get("rollups")
                              .valueStream()
                              .filter(one -> one.get("name").asText().equals(spec.name()))
                              .map(
                                  one ->
                                      List.of(
                                          one.get("panes").asLong(), one.get("left_out").asLong())))
                      .as("panes and rows left out of " + spec.name())
                      .containsExactly(List.of((long) model.panes.size() - before, leftOut)));
        });
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
