package restate.simulation;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;

/** Picks the parts out of the statements that restate sends. */
final class SqlText {
  private static final Pattern LITERAL = Pattern.compile("'([^']*)'");
  private static final Pattern SPEC =
      Pattern.compile("PARTITION \\((.*?)\\)(?: LOCATION '(.*?)')?");

  private SqlText() {}

  /** Returns the first group of the first match, and fails if there is none. */
  static String find(String regex, String sql) {
    return Pattern.compile(regex)
        .matcher(sql)
        .results()
        .findFirst()
        .orElseThrow(() -> new AssertionError(regex + " is not in " + sql))
        .group(1);
  }

  static List<String> literals(String sql) {
    return LITERAL.matcher(sql).results().map(found -> found.group(1)).toList();
  }

  static String temporaryTable(String sql) {
    return find("`(restate_(?:staging|probe)_\\w+)`", sql);
  }

  /** Returns each partition spec, with its keys in group 1 and any location in group 2. */
  static List<MatchResult> specs(String sql) {
    return SPEC.matcher(sql).results().toList();
  }

  /** Matches the partitions of a spec, which has a period or the first few keys. */
  static Predicate<PeriodHour> matching(String spec) {
    List<String> values = literals(spec);
    return spec.startsWith(PartitionKeys.PROCESS_TIME)
        ? partition -> values.contains(partition.period())
        : partition -> partition.values().subList(0, values.size()).equals(values);
  }
}
