package restate.format;

import com.google.common.collect.Iterables;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the words in a field's name say about the time that it holds. */
public final class TimeWords {
  private static final Pattern WORD =
      Pattern.compile("\\p{Lu}+(?!\\p{Ll})|\\p{Lu}?[\\p{Ll}\\p{Lo}]+");
  private static final Pattern TIME =
      Pattern.compile(
          "time|timestamp|tstamp|stamp|ts|t|date|datetime|dt|day|at|on|epoch|unix|utc|gmt|local|iso|ms|millis|when");
  private static final Pattern UNIVERSAL =
      Pattern.compile("(?:utc|gmt)(?:time|date|ts).*|.*(?:utc|gmt)");
  private static final Pattern LOCAL =
      Pattern.compile("local(?:(?:time|date|ts).*)?|.*(?:time|date)local");
  private static final Pattern ZONE =
      Pattern.compile("timezone|(?:time|utc|gmt|zone)offset|^offset(?:hours|min|sec)");
  private static final Pattern ZONE_FILLER =
      Pattern.compile("tz.*|.*zone.*|.*offset|name|id|abbr.*|hours|min.*|sec.*");
  private static final Pattern HALF = Pattern.compile("ampm|meridi[ae][mn]");

  /** The words for milliseconds, microseconds and nanoseconds, in that order. */
  private static final List<Pattern> FRACTIONS =
      Stream.of(
              "ms|(?:m|milli)(?:s|sec|second)s?|milli",
              "us|(?:u|micro)(?:s|sec|second)s?|micro",
              "ns|(?:n|nano)(?:s|sec|second)s?|nano")
          .map(Pattern::compile)
          .toList();

  private TimeWords() {}

  /** Splits {@code eventTime}, {@code event_time} and {@code Event Time} alike. */
  public static List<String> of(String name) {
    return WORD.matcher(name).results().map(word -> word.group().toLowerCase(Locale.ROOT)).toList();
  }

  /** Returns true for a word that merely says that a field is a date or a time. */
  public static boolean isTime(String word) {
    return TIME.matcher(word).matches();
  }

  /** Returns the other words, which say what the field is the time of. */
  public static List<String> subject(String name) {
    return of(name).stream()
        .filter(word -> !isTime(word) && !word.matches("(?:utc|gmt|local)(?:time|date|ts).*"))
        .toList();
  }

  public static boolean saysUtc(String name) {
    return of(name).stream().anyMatch(UNIVERSAL.asMatchPredicate());
  }

  public static boolean saysLocal(String name) {
    return of(name).stream().anyMatch(LOCAL.asMatchPredicate());
  }

  /**
   * Returns true for a name such as timezone or utc_offset. A zone or an offset may be anything.
   */
  public static boolean saysTimeZone(String name) {
    return ZONE.matcher(String.join("", of(name))).find()
        || of(name).stream().anyMatch(word -> word.startsWith("tz"));
  }

  public static boolean saysZoneOrOffset(String name) {
    return of(name).stream().anyMatch(word -> word.endsWith("zone") || word.equals("offset"));
  }

  public static boolean saysHalfOfDay(String name) {
    return HALF.matcher(String.join("", of(name))).find();
  }

  /** Returns true unless a field is about something else than the time is, as user_timezone is. */
  public static boolean isAbout(String field, String time) {
    return subject(field).stream()
        .allMatch(word -> ZONE_FILLER.matcher(word).matches() || subject(time).contains(word));
  }

  /** Returns 3, 6 or 9 if a name has a unit such as millis, usec or nanos, and otherwise 0. */
  public static int fractionDigits(String name) {
    List<String> words = of(name);
    int found =
        Iterables.indexOf(FRACTIONS, unit -> words.stream().anyMatch(unit.asMatchPredicate()));
    return 3 * (found + 1);
  }

  /** Returns true if a field is named for a fraction of this time, unlike duration_ms. */
  public static boolean saysFractionOf(String field, String time) {
    return fractionDigits(field) > 0
        && subject(field).stream()
            .allMatch(
                word ->
                    fractionDigits(word) > 0
                        || word.matches("of|secs?|seconds?|part|frac.*")
                        || subject(time).contains(word));
  }

  /** Returns true for ms or time_ms, which is what many logs call a duration. */
  public static boolean mayBeDuration(String name) {
    return of(name).stream().allMatch(word -> word.matches("[mun]s|time|request"));
  }
}
