package restate.error;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;

/** Formats numbers, lists and user-supplied text for messages. */
public final class Wording {
  private static final int LONGEST_VALUE = 80;
  private static final int LONGEST_LIST = 5;
  private static final Pattern SHELL_SAFE = Pattern.compile("[\\w./:@%+=,-]+");

  private Wording() {}

  /** Formats a number with thousands separators, as in {@code 1,000}. */
  public static String number(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  /** Formats a count with its noun, as in {@code 1 row} or {@code 1,000 rows}. */
  public static String count(long value, String noun) {
    return number(value) + " " + noun + (value == 1 ? "" : "s");
  }

  /** Lists the first few items, and says how many more there are. */
  public static String some(Collection<?> items) {
    String first = items.stream().limit(LONGEST_LIST).map(String::valueOf).collect(joining(", "));
    int more = items.size() - LONGEST_LIST;
    return printable(first) + (more > 0 ? " and " + number(more) + " more" : "");
  }

  /** Returns the value in quotes and on one line, truncated if it is long. */
  public static String quoted(String value) {
    boolean cut = value.codePointCount(0, value.length()) > LONGEST_VALUE;
    String shown = cut ? value.substring(0, value.offsetByCodePoints(0, LONGEST_VALUE)) : value;
    return '"' + printable(shown) + (cut ? "...\"" : "\"");
  }

  /** Escapes control characters, which could forge a log line or control a terminal. */
  public static String printable(String text) {
    StringBuilder out = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '\n' -> out.append("\\n");
        case '\r' -> out.append("\\r");
        case '\t' -> out.append("\\t");
        default ->
            out.append(Character.isISOControl(c) ? "\\u" + HexFormat.of().toHexDigits(c) : c);
      }
    }
    return out.toString();
  }

  /** Quotes a word if necessary, so that it can be pasted into a shell. */
  public static String shellWord(String word) {
    return SHELL_SAFE.matcher(word).matches()
        ? word
        : "'" + printable(word).replace("'", "'\\''") + "'";
  }

  /** Returns a constant as JSON spells it: {@code rolled-back}. */
  public static String label(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Ends a text with a full stop, unless its last line is a command to be pasted. */
  public static String sentence(String text) {
    return text.contains("\n  ") || text.endsWith(".") ? text : text + ".";
  }
}
