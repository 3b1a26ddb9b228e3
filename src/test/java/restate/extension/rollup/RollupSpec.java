package restate.extension.rollup;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Maps;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.LongStream;
import restate.testing.Event;
import restate.testing.TestPipeline;

/**
 * A rollup of the video table with the measures {@code n} and {@code ms}, and its result worked out
 * in memory from the rules alone. Lengths are in minutes.
 *
 * @param slide 0 for a session
 * @param lateness negative for unlimited
 */
public record RollupSpec(
    String name,
    int size,
    int slide,
    String by,
    int lateness,
    String early,
    boolean late,
    String mode) {
  static final Duration DELAY = Duration.ofHours(1);

  /** The key is "null" for a null and empty for none. */
  public record Slot(String key, Instant start, Instant end) {
    boolean overlaps(Slot other) {
      return key.equals(other.key) && start.isBefore(other.end) && other.start.isBefore(end);
    }
  }

  /** The measures of one window. */
  public record Value(long n, long ms) {
    static final Value ZERO = new Value(0, 0);

    static Value of(List<Event> events) {
      return new Value(events.size(), events.stream().mapToLong(Event::play).sum());
    }

    Value less(Value other) {
      return new Value(n - other.n, ms - other.ms);
    }
  }

  /** A row in one of its windows; for a session, in the window that it would make alone. */
  record Member(int period, Event event, Slot slot) {}

  public static String configuration(List<RollupSpec> specs) {
    return "watermark: {delay: 1h}\nrollups:\n"
        + specs.stream().map(RollupSpec::yaml).collect(joining());
  }

  boolean isSession() {
    return slide == 0;
  }

  String yaml() {
    String window =
        isSession()
            ? "session " + size + "m"
            : slide == size ? "fixed " + size + "m" : "sliding " + size + "m every " + slide + "m";
    return "  "
        + name
        + ": {window: "
        + window
        + ", by: ["
        + by
        + "], mode: "
        + mode
        + ", early: \""
        + early
        + "\", late: "
        + (late ? "each" : "none")
        + ", allowed-lateness: "
        + (lateness < 0 ? "unlimited" : lateness + "m")
        + ", measures: {n: count(*), ms: sum(play_time_ms)}}\n";
  }

  /** The one in force for a period. */
  static Instant watermark(Map<Integer, List<Event>> table, int period) {
    return table.entrySet().stream()
        .filter(earlier -> earlier.getKey() < period)
        .flatMap(
            earlier ->
                earlier.getValue().stream()
                    .map(Event::time)
                    .filter(time -> !time.isAfter(Event.start(earlier.getKey() + 1))))
        .max(Comparator.naturalOrder())
        .map(newest -> newest.minus(DELAY))
        .orElse(Instant.EPOCH);
  }

  List<Member> members(Map<Integer, List<Event>> table) {
    List<Member> members = new ArrayList<>();
    table.forEach(
        (period, events) ->
            events.forEach(
                event ->
                    slots(event).forEach(slot -> members.add(new Member(period, event, slot)))));
    return members;
  }

  boolean admits(Member member, Map<Integer, List<Event>> table) {
    return lateness < 0
        || member
            .slot()
            .end()
            .plus(Duration.ofMinutes(lateness))
            .isAfter(watermark(table, member.period()));
  }

  Map<Slot, List<Event>> windows(Map<Integer, List<Event>> table) {
    Map<Slot, List<Event>> windows = new HashMap<>();
    for (Member member :
        members(table).stream()
            .filter(one -> admits(one, table))
            .sorted(Comparator.comparing(one -> one.event().time()))
            .toList()) {
      Slot own = member.slot();
      Slot joined =
          windows.keySet().stream()
              .filter(slot -> isSession() ? slot.overlaps(own) : slot.equals(own))
              .findFirst()
              .orElse(own);
      List<Event> events =
          Event.both(
              Objects.requireNonNullElse(windows.remove(joined), List.of()),
              List.of(member.event()));
      windows.put(new Slot(own.key(), joined.start(), own.end()), events);
    }
    return windows;
  }

  public Map<Slot, Value> result(Map<Integer, List<Event>> table) {
    return Map.copyOf(Maps.transformValues(windows(table), Value::of));
  }

  /** From Hive. A window that is there twice is an error. */
  Map<Slot, Value> result(TestPipeline pipeline) {
    return pipeline
        .query("SELECT * FROM $T_" + name)
        .valueStream()
        .collect(toMap(this::slot, RollupSpec::value));
  }

  Slot slot(JsonNode row) {
    return new Slot(
        by.isEmpty() ? "" : row.get(by).asText(),
        Instant.parse(row.get("window_start").asText()),
        Instant.parse(row.get("window_end").asText()));
  }

  static Value value(JsonNode row) {
    return new Value(row.get("n").asLong(), row.get("ms").asLong());
  }

  private List<Slot> slots(Event event) {
    String key = by.isEmpty() ? "" : by.equals("device_id") ? event.device() : event.kind();
    String known = key.equals("\\N") ? "null" : key;
    Duration length = Duration.ofMinutes(size);
    if (isSession()) {
      return List.of(new Slot(known, event.time(), event.time().plus(length)));
    }
    long minute = event.time().getEpochSecond() / 60;
    return LongStream.rangeClosed(minute - size + 1, minute)
        .filter(start -> start % slide == 0)
        .mapToObj(start -> Instant.ofEpochSecond(start * 60))
        .map(start -> new Slot(known, start, start.plus(length)))
        .toList();
  }
}
