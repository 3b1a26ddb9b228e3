package restate.format.text;

import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.format.record.TextBytes;

/** Decodes the backslash escapes that databases, Spark and web servers write. */
public final class BackslashEscapes {
  private static final String LETTERS = "bfnrtv0Z";
  private static final String MEANINGS = "\b\f\n\r\t\u000b\0\u001a";
  private static final Pattern ESCAPE = Pattern.compile("(?s)(?:\\\\x\\p{XDigit}{2})++|\\\\.");

  private BackslashEscapes() {}

  /** Decodes the escapes. An unknown one, or bytes that are not UTF-8, stay as they are written. */
  public static String decode(String text) {
    if (text.indexOf('\\') < 0) {
      return text;
    }
    return ESCAPE
        .matcher(text)
        .replaceAll(found -> Matcher.quoteReplacement(meaning(found.group())));
  }

  /** Returns the first backslash and letter or digit that no writer uses as an escape. */
  public static Optional<String> firstUnknown(String text) {
    return ESCAPE
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .filter(BackslashEscapes::isUnknown)
        .findFirst();
  }

  private static boolean isUnknown(String escape) {
    return escape.length() == 2
        && Character.isLetterOrDigit(escape.charAt(1))
        && LETTERS.indexOf(escape.charAt(1)) < 0;
  }

  private static String meaning(String escape) {
    if (escape.startsWith("\\x") && escape.length() > 2) {
      return TextBytes.of(HexFormat.of().parseHex(escape.replace("\\x", ""))) instanceof String text
          ? text
          : escape;
    }
    int letter = LETTERS.indexOf(escape.charAt(1));
    return letter >= 0
        ? MEANINGS.substring(letter, letter + 1)
        : isUnknown(escape) ? escape : escape.substring(1);
  }
}
