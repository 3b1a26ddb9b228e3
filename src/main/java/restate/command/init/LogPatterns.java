package restate.command.init;

/** The values of {@code source.line-pattern} that {@code init} tries on lines of text. */
final class LogPatterns {
  static final String S3_ACCESS =
      "(?<bucket_owner>\\S+) (?<bucket>\\S+) \\[(?<time>[^]]+)] (?<remote_ip>\\S+) (?<requester>\\S+) (?<request_id>\\S+) (?<operation>\\S+) (?<object_key>\\S+)"
          + " (?:\"(?<request_uri>.*?)\"|-) (?<http_status>\\d{3}|-) (?<error_code>\\S+) (?<bytes_sent>\\S+) (?<object_size>\\S+) (?<total_time>\\S+)"
          + " (?<turn_around_time>\\S+) (?:\"(?<referer>.*?)\"|-) (?:\"(?<user_agent>.*?)\"|-)(?: (?<extra>[^\"]*))?";

  private static final String TIME =
      "\\[?(?<event_time>\\d{4}-\\d\\d-\\d\\d[T ]\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?(?:Z|[+-]\\d\\d:?\\d\\d)?)]?:? +";

  static final String TIME_AND_MESSAGE = TIME + "(?<message>.*)";

  /** Matches only what is plainly a program's log: it has a level, or syslog's process id. */
  static final String PROGRAM_LOG =
      TIME
          + "(?:\\S+ +){0,3}?(?:\\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|CRITICAL)\\b|\\S+\\[\\d+]:).*";

  private LogPatterns() {}
}
