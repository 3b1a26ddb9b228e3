package restate.format.regex;

import java.time.DateTimeException;
import restate.format.record.TypedValue;
import restate.format.text.BackslashEscapes;
import restate.model.TimePattern;

/** The combined log format of Apache and nginx. Its fields have the names of nginx's variables. */
final class CombinedLog {
  /** The value of {@code source.line-pattern} that stands for this format. */
  static final String NAME = "combined";

  private static final String QUOTED = "\"(?<%s>(?:[^\"\\\\]++|\\\\.)*+)\"";

  /** The last two fields are absent in the common log format, and many sites append their own. */
  static final NamedGroupPattern PATTERN =
      NamedGroupPattern.compile(
          "(?<remote_addr>\\S++) (?<ident>\\S++) (?<remote_user>[^\\[]+) \\[(?<time_local>[^]]++)] "
              + QUOTED.replace("%s", "request")
              + " (?<status>[0-9]{3}|-) (?<body_bytes_sent>[0-9]++|-)(?: "
              + QUOTED.replace("%s", "http_referer")
              + " "
              + QUOTED.replace("%s", "http_user_agent")
              + "(?: (?<extra>.++))?)? *+");

  private static final TimePattern TIME = new TimePattern("dd/MMM/yyyy:HH:mm:ss Z");

  private CombinedLog() {}

  static Object value(String name, String text) {
    if (name.equals("time_local")) {
      try {
        return TypedValue.of(TypedValue.Kind.TIMESTAMP, TIME.parse(text).asStated());
      } catch (DateTimeException forItsColumnToJudge) {
        return text;
      }
    }
    return name.equals("extra") ? text : BackslashEscapes.decode(text);
  }
}
