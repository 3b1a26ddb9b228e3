package restate.testing;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import restate.storage.Json;

/**
 * Writes three events of period 2024030510 from a template. In it, {@code ~} ends the header, and
 * {@code <ZONE=PATTERN>} is an event's time. The zone {@code mix} is another for each event.
 */
public final class ZonedFeed {
  public static final String FILE = "2024030510-1.txt";
  public static final List<Instant> TIMES =
      Stream.of("09:58:01.123", "10:02:02.456", "10:43:03.089")
          .map(time -> Instant.parse("2024-03-05T" + time + "Z"))
          .toList();

  private static final List<String> MIX =
      List.of("Europe/Berlin", "America/Los_Angeles", "Asia/Tokyo");
  private static final Pattern TIME = Pattern.compile("<([^=>]+)=([^>]+)>");

  private ZonedFeed() {}

  /**
   * In a pattern, {@code $D} is a date and {@code $C} a clock. {@code $N} is the event's number.
   */
  public static String text(String template) {
    int row = template.indexOf('~') + 1;
    StringBuilder text = new StringBuilder(template.substring(0, row).replace('~', '\n'));
    for (int i = 0; i < TIMES.size(); i++) {
      int event = i;
      text.append(
              TIME.matcher(template.substring(row))
                  .replaceAll(time -> format(event, time.group(1), time.group(2)))
                  .replace("$N", "" + i))
          .append('\n');
    }
    return text.toString().replace('`', '"').replace("\\t", "\t");
  }

  /** Returns the events' times, as precise as the template writes them. */
  public static List<String> times(String template) {
    boolean millis = template.contains("SSS") || template.contains("=millis");
    return TIMES.stream()
        .map(time -> (millis ? time : time.truncatedTo(ChronoUnit.SECONDS)).toString())
        .toList();
  }

  /** Returns a column of the rows that {@code check --rows} has printed. */
  public static List<String> column(CommandResult check, String name) {
    return check
        .exits(0)
        .out()
        .lines()
        .map(line -> TestFiles.unchecked(() -> Json.MAPPER.readTree(line)).path(name).asText())
        .toList();
  }

  private static String format(int event, String zone, String pattern) {
    ZonedDateTime time =
        TIMES.get(event).atZone(ZoneId.of(zone.equals("mix") ? MIX.get(event) : zone));
    return switch (pattern) {
      case "millis" -> "" + time.toInstant().toEpochMilli();
      case "minutes" -> "" + time.getOffset().getTotalSeconds() / 60;
      default ->
          DateTimeFormatter.ofPattern(
                  pattern.replace("$D", "yyyy-MM-dd").replace("$C", "HH:mm:ss"), Locale.US)
              .format(time);
    };
  }
}
