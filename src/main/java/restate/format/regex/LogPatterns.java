package restate.format.regex;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.format.text.FeedTrial;
import restate.format.text.FeedTrial.Certainty;
import restate.model.ZoneNames;

/** The values of {@code source.line-pattern} that {@code init} tries on lines of text. */
final class LogPatterns {
  private static final String S3_ACCESS =
      "(?<bucket_owner>\\S+) (?<bucket>\\S+) \\[(?<time>[^]]+)] (?<remote_ip>\\S+) (?<requester>\\S+) (?<request_id>\\S+) (?<operation>\\S+) (?<object_key>\\S+)"
          + " (?:\"(?<request_uri>.*?)\"|-) (?<http_status>\\d{3}|-) (?<error_code>\\S+) (?<bytes_sent>\\S+) (?<object_size>\\S+) (?<total_time>\\S+)"
          + " (?<turn_around_time>\\S+) (?:\"(?<referer>.*?)\"|-) (?:\"(?<user_agent>.*?)\"|-)(?: (?<extra>[^\"]*))?";

  private static final String MESSAGE = "(?<message>.*)";

  /** Matches only what is plainly a program's log: it has a level, or syslog's process id. */
  private static final String PROGRAM_MESSAGE =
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

  private LogPatterns() {}

  /** Returns a well-known pattern that fits most lines, or else one for a time and a message. */
  static Optional<FeedTrial.Suggestion> suggest(FeedTrial regex, List<String> lines) {
    String key = RegexFormat.KEY;
    FeedTrial combined = regex.found(key, CombinedLog.NAME, "the log of Apache and nginx");
    FeedTrial s3 =
        regex.found(key, S3_ACCESS, "the access log of S3").found("null-marker", "-", "");
    for (FeedTrial known : List.of(combined, s3)) {
      if (fitsMost(known)) {
        return Optional.of(known.as(Certainty.CERTAIN));
      }
    }
    return leadingTime(lines).flatMap(time -> withMessage(regex, time));
  }

  private static Optional<FeedTrial.Suggestion> withMessage(FeedTrial regex, String time) {
    FeedTrial message =
        regex.guessed(RegexFormat.KEY, time + MESSAGE, "each line is a time and a message");
    if (!fitsMost(message)) {
      return Optional.empty();
    }
    boolean ofProgram = fitsMost(regex.found(RegexFormat.KEY, time + PROGRAM_MESSAGE, ""));
    return Optional.of(message.as(ofProgram ? Certainty.CERTAIN : Certainty.POSSIBLE));
  }

  private static boolean fitsMost(FeedTrial trial) {
    return trial.brokenShare() < 0.5;
  }

  /**
   * Returns a pattern for the time that most of these lines start with, with all that belongs to it
   * and the spaces after it.
   */
  private static Optional<String> leadingTime(List<String> lines) {
    return TIMES.stream()
        .filter(time -> 2 * rests(lines, time).size() > lines.size())
        .findFirst()
        .map(time -> "\\[?(?<event_time>" + withSuffixes(lines, time + OFFSET) + ")]?:? +");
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
