package restate.extension.rollup;

import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks the HiveQL expressions of a configuration, as far as that can be done without Hive. */
final class Expressions {
  private static final Pattern QUOTED =
      Pattern.compile("(?s)'(?:\\\\.|[^'\\\\])*+'|\"(?:\\\\.|[^\"\\\\])*+\"|`[^`]*+`");
  private static final Pattern BREAKS_OUT = Pattern.compile("['\"`;]|--|/\\*");

  /**
   * Matches constructs that depend on more than a window's rows, so no refresh could keep them
   * right.
   */
  private static final Pattern UNSTEADY =
      Pattern.compile(
          "\\b(select|over|current_timestamp|current_date|input__file__name)\\b|\\b(rand|uuid|unix_timestamp) ?\\( ?\\)");

  private static final Pattern PLAIN_SUM =
      Pattern.compile("(?:count|sum) ?\\((?! ?distinct\\b)(.*)\\)");

  /** Matches the start of a call whose result has nothing of its argument's value. */
  private static final Pattern BLIND_CALL =
      Pattern.compile("\\b(count|length|char_length|character_length|isnull|isnotnull) ?\\(");

  private static final Pattern TOTAL_CALL = Pattern.compile("\\b(sum|avg) ?\\(");

  /** Matches what follows a column that is only tested. */
  private static final String TEST = " ?([=<>]|!=|\\b(is|in|not|like|rlike|regexp|between)\\b)";

  /** Matches the start of a call that may change its argument beyond recognition. */
  private static final Pattern CHANGING_CALL =
      Pattern.compile(
          "\\b(?!(?:min|max|size|cast|if|coalesce|nvl|concat|concat_ws|sort_array|collect_set|collect_list|distinct|case|when|then|else|and|or|not|in)\\b)\\w+ ?\\(");

  /**
   * Matches a name where nothing but a column can stand: alone in an aggregate, or being tested.
   */
  private static final Pattern SURE_COLUMN =
      Pattern.compile(
          "\\b(?:count|sum|avg|min|max) ?\\( ?(?:distinct )?([a-z]\\w*) ?\\)"
              + "|(?:^|\\( ?|\\b(?:and|or|when) )([a-z]\\w*)(?= ?[=<>!]| (?:is|in|like|between) )");

  private static final Pattern NO_COLUMN = Pattern.compile("true|false|null|not|current_.*|.*__.*");

  private Expressions() {}

  /** Returns some of the columns that an expression reads. Only Hive can tell them all. */
  static List<String> sureColumns(String text) {
    return SURE_COLUMN
        .matcher(bare(text))
        .results()
        .map(found -> found.group(1) == null ? found.group(2) : found.group(1))
        .filter(name -> !NO_COLUMN.matcher(name).matches())
        .toList();
  }

  /** Returns the text if it is one expression that cannot break out of its statement, or fails. */
  static String check(String text) {
    String bare = bare(text);
    if (bare.isEmpty() || BREAKS_OUT.matcher(bare).find() || !isWhole(bare)) {
      throw new IllegalArgumentException(
          "write one expression, with no comment or semicolon. Between { and }, one with a comma needs quotes");
    }
    Matcher unsteady = UNSTEADY.matcher(bare);
    if (unsteady.find()) {
      throw new IllegalArgumentException(
          "with " + unsteady.group() + ", it depends on more than the rows of one window");
    }
    return text.strip();
  }

  /** Returns whether it is a plain {@code count} or {@code sum}, whose partial results add up. */
  static boolean addsUp(String text) {
    Matcher call = PLAIN_SUM.matcher(bare(text));
    return call.matches() && isWhole(call.group(1));
  }

  /** Returns whether a measure's result can have a value of this column in it. */
  static boolean canHold(String text, String column) {
    return Pattern.compile("(?<!\\w)" + Pattern.quote(column) + "(?!\\w|" + TEST + ")|\\( ?\\*")
        .matcher(withoutBlindCalls(text))
        .find();
  }

  /**
   * Returns whether a measure can hold a value of this column in another form, such as a hash. A
   * total of many rows cannot, and neither can a call whose result is only tested.
   */
  static boolean transforms(String text, String column) {
    String rest = without(TOTAL_CALL, withoutBlindCalls(text));
    Matcher call = CHANGING_CALL.matcher(rest);
    for (int from = 0; call.find(from); ) {
      from = endOf(call, rest);
      boolean isTested = Pattern.compile(TEST).matcher(rest.substring(from)).lookingAt();
      if (!isTested && canHold(rest.substring(call.start(), from), column)) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether a measure's result is one value of a column, as it is. */
  static boolean picksOne(String text) {
    return bare(text).matches("(min|max) ?\\( ?\\w+ ?\\)");
  }

  private static String withoutBlindCalls(String text) {
    return without(BLIND_CALL, bare(unquoteNames(text)));
  }

  private static String without(Pattern calls, String bare) {
    String rest = bare;
    for (Matcher call = calls.matcher(rest); call.find(); call.reset(rest)) {
      rest = rest.substring(0, call.start()) + "_" + rest.substring(endOf(call, rest));
    }
    return rest;
  }

  private static int endOf(MatchResult call, String bare) {
    int end = call.end();
    while (end < bare.length() && !isWhole(bare.substring(call.start(), end))) {
      end++;
    }
    return end;
  }

  private static String unquoteNames(String text) {
    return QUOTED
        .matcher(text)
        .replaceAll(
            quoted ->
                quoted.group().matches("`[\\p{L}\\w ]+`") ? quoted.group().replace("`", "") : "_");
  }

  private static String bare(String text) {
    return QUOTED
        .matcher(text)
        .replaceAll("_")
        .replaceAll("\\s+", " ")
        .strip()
        .toLowerCase(Locale.ROOT);
  }

  private static boolean isWhole(String bare) {
    int depth = 0;
    for (int i = 0; i < bare.length() && depth >= 0; i++) {
      depth +=
          switch (bare.charAt(i)) {
            case '(' -> 1;
            case ')' -> -1;
            default -> 0;
          };
    }
    return depth == 0;
  }
}
