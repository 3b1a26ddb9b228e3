package restate.simulation;

import static java.util.stream.Collectors.toMap;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Picks the parts out of the statements that restate sends. */
final class SqlText {
  private static final Map<String, Pattern> PATTERNS = new ConcurrentHashMap<>();

  private SqlText() {}

  static List<MatchResult> all(String regex, String sql) {
    return PATTERNS.computeIfAbsent(regex, Pattern::compile).matcher(sql).results().toList();
  }

  /** Returns the first group of each match. */
  static List<String> groups(String regex, String sql) {
    return Lists.transform(all(regex, sql), match -> match.group(1));
  }

  /** Returns the first group of the first match, and fails if there is none. */
  static String find(String regex, String sql) {
    return groups(regex, sql).stream()
        .findFirst()
        .orElseThrow(() -> new AssertionError(regex + " is not in " + sql));
  }

  static List<String> literals(String sql) {
    return groups("'([^']*)'", sql);
  }

  static String digits(String text) {
    return CharMatcher.inRange('0', '9').retainFrom(text);
  }

  static String temporaryTable(String sql) {
    return find("`(restate_(?:staging|probe)_\\w+)`", sql);
  }

  /** Returns the values that each PARTITION clause gives, by their keys. */
  static List<Map<String, String>> specs(String sql) {
    return groups("PARTITION \\((.*?)\\)", sql).stream()
        .map(
            spec ->
                all("(\\w+)`? ?= ?'(.*?)'", spec).stream()
                    .collect(toMap(pair -> pair.group(1), pair -> pair.group(2))))
        .toList();
  }
}
