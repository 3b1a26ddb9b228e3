package restate.command.init;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.model.ZoneNames;
import restate.rows.timeparts.CutFractions;

/** The values of {@code source.line-pattern} that {@code init} tries on lines of text. */
final class LogPatterns {
  static final String S3_ACCESS =
      "(?<bucket_owner>\\S+) (?<bucket>\\S+) \\[(?<time>[^]]+)] (?<remote_ip>\\S+) (?<requester>\\S+) (?<request_id>\\S+) (?<operation>\\S+) (?<object_key>\\S+)"
          + " (?:\"(?<request_uri>.*?)\"|-) (?<http_status>\\d{3}|-) (?<error_code>\\S+) (?<bytes_sent>\\S+) (?<object_size>\\S+) (?<total_time>\\S+)"
          + " (?<turn_around_time>\\S+) (?:\"(?<referer>.*?)\"|-) (?:\"(?<user_agent>.*?)\"|-)(?: (?<extra>[^\"]*))?";

  /** Takes each line whole, as a field of this name. */
  static final String LINE = "line";

  static final String MESSAGE = "(?<message>.*)";

  /** Matches only what is plainly a program's log: it has a level, or syslog's process id. */
  static final String PROGRAM_MESSAGE =
      "(?:\\S+ +){0,3}?(?:\\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)\\b|\\S+\\[\\d+]:).*";

  private static final String CLOCK = "\\d\\d?:\\d\\d:\\d\\d(?:[.,]\\d+)?";

  private static final List<String> TIMES =
      List.of(
          "\\d{4}[-/.]\\d\\d[-/.]\\d\\d[T ]" + CLOCK,
          "\\d\\d?[-/. ]\\w{1,3}[-/. ]\\d{2,4},? " + CLOCK,
          "\\w{3} \\d\\d?,? \\d{4},? " + CLOCK,
          "\\w{3}, \\d\\d? \\w{3} \\d{4} " + CLOCK,
          "\\w{3} \\w{3} +\\d\\d? " + CLOCK + "(?: \\S+)?? \\d{4}");

  /** What may follow a clock, in order. Each must be there if it is in most lines. */
  private static final List<String> SUFFIXES =
      List.of(
          "\\h?[AaPp](?:[Mm]\\b|\\.[Mm]\\.)",
          " (?:(?:UTC|GMT) ?)?[+-]\\d\\d:?\\d\\d\\b",
          " " + ZoneNames.LONG_NAME);

  private static final String OFFSET = "(?:Z|[+-]\\d\\d(?::?\\d\\d)?)?";
  private static final String ZONE_NAME = " \\(?[A-Za-z][\\w/+-]*\\)?";
  private static final Pattern NEXT_WORD =
      Pattern.compile(" \\(?([A-Za-z][\\w/+-]*)\\)?]?:?(?: |$)");

  private static final Pattern CLOCK_AND_REST = Pattern.compile("(:\\d\\d:\\d\\d)(?!\\.)(.*)");

  private LogPatterns() {}

  /**
   * Returns a pattern for the time that most of these lines start with, with all that belongs to it
   * and the spaces after it.
   */
  static Optional<String> leadingTime(List<String> lines) {
    return TIMES.stream()
        .filter(time -> 2 * rests(lines, time).size() > lines.size())
        .findFirst()
        .map(time -> "\\[?(?<event_time>" + withSuffixes(lines, time + OFFSET) + ")]?:? +");
  }

  /** Returns true if the lines' times have a comma before a fraction, and none after it. */
  static boolean haveCommaFractions(List<String> lines) {
    CutFractions fractions = new CutFractions();
    lines.stream()
        .map(CLOCK_AND_REST::matcher)
        .filter(Matcher::find)
        .forEach(
            line ->
                fractions.add(
                    line.group(1), line.group(2).matches(",\\d+,.*") ? "" : line.group(2)));
    return fractions.areFound();
  }

  private static String withSuffixes(List<String> lines, String bare) {
    int timed = rests(lines, bare).size();
    String time = bare;
    for (String suffix : SUFFIXES) {
      time += 2 * rests(lines, time + suffix).size() > timed ? suffix : "";
    }
    long named =
        rests(lines, time).stream()
            .map(NEXT_WORD::matcher)
            .filter(word -> word.lookingAt() && ZoneNames.isZone(word.group(1)))
            .count();
    return 2 * named > timed ? time + ZONE_NAME : time;
  }

  /** Returns what follows the time in each line that starts with one. */
  private static List<String> rests(List<String> lines, String time) {
    Pattern pattern = Pattern.compile("\\[?(?>" + time + ")(.*)");
    return lines.stream()
        .map(pattern::matcher)
        .filter(Matcher::matches)
        .map(line -> line.group(1))
        .toList();
  }
}
