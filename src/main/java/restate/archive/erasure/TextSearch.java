package restate.archive.erasure;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Collection;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.format.record.RawRecord;
import restate.model.ErasedValues;

/** Finds erased values anywhere in a record that has no columns to go by. */
public final class TextSearch {
  /** A long reject's text is cut short, and so may end in part of a group. */
  private static final Pattern BASE_64 =
      Pattern.compile("base64:((?:[A-Za-z0-9+/]{4})*+(?:[A-Za-z0-9+/]{2,3})?+)[A-Za-z0-9+/]?=*");

  private static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(\\p{XDigit}{4})|(.))");

  private TextSearch() {}

  static boolean isAnywhereIn(RawRecord record, ErasedValues values, int shortest) {
    return isIn(record.raw().get(), values, shortest)
        || record.values().stream().anyMatch(value -> isInBytes(value, values));
  }

  /** A binary record's text has its bytes in Base64. */
  private static boolean isInBytes(@Nullable Object value, ErasedValues values) {
    if (value instanceof Map<?, ?> fields) {
      return isInBytes(fields.values(), values);
    }
    return value instanceof Collection<?> parts
        ? parts.stream().anyMatch(part -> isInBytes(part, values))
        : value instanceof byte[] bytes && values.occursIn(new String(bytes, UTF_8), 0);
  }

  /**
   * Returns true if a record's text has a value, as it stands, escaped as in JSON, or in Base64.
   */
  public static boolean isIn(String raw, ErasedValues values, int shortest) {
    Matcher binary = BASE_64.matcher(raw);
    if (binary.matches()) {
      return values.occursIn(Base64.getMimeDecoder().decode(binary.group(1)));
    }
    return values.occursIn(raw, shortest)
        || (raw.indexOf('\\') >= 0 && values.occursIn(unescaped(raw), shortest));
  }

  private static String unescaped(String raw) {
    return ESCAPE.matcher(raw).replaceAll(escape -> Matcher.quoteReplacement(meaningOf(escape)));
  }

  private static String meaningOf(MatchResult escape) {
    if (escape.group(1) != null) {
      return Character.toString(Integer.parseInt(escape.group(1), 16));
    }
    return escape.group(2).matches("[bfnrt]") ? " " : escape.group(2);
  }
}
