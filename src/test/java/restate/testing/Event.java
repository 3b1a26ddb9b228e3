package restate.testing;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A row of the video table. */
public record Event(String device, String kind, Instant time, long play, long buffer) {
  private static final Instant START = Instant.parse("2017-01-12T00:00:00Z");
  private static final DateTimeFormatter HOUR =
      DateTimeFormatter.ofPattern("uuuuMMddHH", Locale.ROOT).withZone(ZoneOffset.UTC);

  /** The name of the period that many hours after 2017011200. */
  public static String period(int index) {
    return HOUR.format(start(index));
  }

  public static Instant start(int index) {
    return START.plus(Duration.ofHours(index));
  }

  /** Events of that period, which take turns at having happened each of these hours earlier. */
  public static List<Event> of(int index, int count, int... lags) {
    Random random = new Random(Objects.hash(index, count, Arrays.hashCode(lags)));
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                new Event(
                    "device-" + random.nextInt(12),
                    random.nextBoolean() ? "PLAY-START" : "PLAY-STOP",
                    START
                        .plus(Duration.ofHours(index - lags[i % lags.length]))
                        .plusMillis(random.nextInt(3_600_000)),
                    random.nextInt(3_600_000),
                    random.nextInt(60_000)))
        .toList();
  }

  public static List<Event> both(List<Event> first, List<Event> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  /** A correction that leaves every count as it is. */
  public static List<Event> withOtherValues(List<Event> events) {
    return events.stream()
        .map(e -> new Event(e.device, e.kind, e.time, e.play + 1, e.buffer))
        .toList();
  }

  public static String tsv(List<Event> events) {
    return events.stream()
        .map(e -> e.device + "\t" + e.kind + "\t" + e.time + "\t" + e.play + "\t" + e.buffer + "\n")
        .collect(joining());
  }

  public String hour() {
    return HOUR.format(time);
  }

  /** Returns a row of a query as its process time, the hour of its partition, and its event. */
  static String describe(JsonNode row) {
    String time = row.get("event_time").asText();
    Event event =
        new Event(
            row.get("device_id").asText(),
            row.get("event_type").asText(),
            Instant.parse(time.endsWith("Z") ? time : time.replace(' ', 'T') + "Z"),
            row.get("play_time_ms").asLong(),
            row.get("buffer_time_ms").asLong());
    String hour =
        !row.has("event_year")
            ? event.hour()
            : Stream.of("year", "month", "day", "hour")
                .map(key -> row.get("event_" + key).asText())
                .collect(joining());
    return row.get("process_time").asText() + " " + hour + " " + event;
  }
}
