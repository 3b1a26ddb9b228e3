package restate.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import restate.testing.Event;
import restate.testing.TestPipeline;

/** A video table that restate and a real engine both change, and the rows that it must have. */
final class SharedTable {
  private static final String NO_PERIOD = "null";

  private final TestPipeline site;
  private final String name;
  private final Function<String, JsonNode> engine;
  private final Multimap<String, Event> wanted = ArrayListMultimap.create();
  private final Map<Integer, List<Event>> landed = new HashMap<>();

  /** The engine answers a statement with its rows, or else with its error as text. */
  SharedTable(TestPipeline site, String name, Function<String, JsonNode> engine) {
    this.site = site;
    this.name = name;
    this.engine = engine;
  }

  /** Loads two periods that have rows in the same two event hours. */
  void load() {
    land(0, Event.of(0, 6, 1, 2));
    land(1, Event.of(1, 6, 2, 3));
    site.ok("load");
    expectRows();
  }

  /** Has the engine run a statement, in which {@code $T} stands for the table. */
  @CanIgnoreReturnValue
  JsonNode execute(String sql) {
    JsonNode answer = engine.apply(sql.replace("$T", name));
    assertThat(answer.isArray()).as("%s: %s", sql, answer).isTrue();
    return answer;
  }

  /** Has the engine add a row with no process time, in an event hour that both periods have. */
  void insertForeignRow() {
    execute(
        "INSERT INTO $T (device_id, event_type, event_time, play_time_ms, buffer_time_ms)"
            + " VALUES ('theirs', 'PLAY-START', TIMESTAMP '2017-01-11 23:30:00', 1, 2)");
    wanted.put(
        NO_PERIOD, new Event("theirs", "PLAY-START", Instant.parse("2017-01-11T23:30:00Z"), 1, 2));
  }

  /** Has the engine do something that changes no row, and then corrects a period. */
  void correctAfter(String... upkeep) {
    Stream.of(upkeep).forEach(this::execute);
    site.ok("verify", "--deep");
    correct(0);
    site.ok("verify", "--deep");
  }

  /** Has the engine delete a row of each period. Each comes back with its own period alone. */
  void correctAfterDelete() {
    Event first = landed.get(0).get(0);
    Event second = landed.get(1).get(0);
    execute("DELETE FROM $T WHERE play_time_ms IN (" + first.play() + ", " + second.play() + ")");
    wanted.values().removeAll(List.of(first, second));
    assertThat(differingPeriods()).containsExactly(Event.period(0), Event.period(1));

    correct(0);
    assertThat(differingPeriods()).containsExactly(Event.period(1));
    correct(1);
    site.ok("verify", "--deep");
  }

  private void correct(int index) {
    land(index, Event.withOtherValues(landed.get(index)));
    assertThat(site.ok("reprocess", "--process-time", Event.period(index)).texts("warnings"))
        .isEmpty();
    expectRows();
  }

  private void land(int index, List<Event> events) {
    landed.put(index, site.land(index, events));
    wanted.replaceValues(Event.period(index), events);
  }

  private List<String> differingPeriods() {
    return site.json("verify").exits(6).each("differences", "process_time");
  }

  private void expectRows() {
    JsonNode rows =
        execute(
            "SELECT device_id, event_type, event_time, play_time_ms, buffer_time_ms, process_time FROM $T");
    assertThat(
            rows.valueStream().map(row -> Map.entry(row.get("process_time").asText(), event(row))))
        .containsExactlyInAnyOrderElementsOf(wanted.entries());
  }

  private static Event event(JsonNode row) {
    return new Event(
        row.get("device_id").asText(),
        row.get("event_type").asText(),
        Values.time(row.get("event_time").asText()).toInstant(ZoneOffset.UTC),
        row.get("play_time_ms").asLong(),
        row.get("buffer_time_ms").asLong());
  }
}
