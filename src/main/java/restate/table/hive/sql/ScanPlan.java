package restate.table.hive.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import restate.model.Partition;

/**
 * What Hive would read for a query, according to EXPLAIN EXTENDED. That output has no fixed format,
 * so a plan may only confirm what is expected. A plan that differs proves nothing.
 *
 * @param folders the location of each partition
 * @param rows the total that Hive's statistics have for them, or -1 if they are incomplete
 */
public record ScanPlan(Map<Partition, String> folders, long rows) {
  public static final String LOCATION = "location";
  private static final String PARTITION = "partition values:";
  private static final Pattern STATISTICS =
      Pattern.compile("Statistics: Num rows: ([0-9]{1,18}) .*Basic stats: COMPLETE.*");

  static ScanPlan parse(List<String> plan, List<String> keys) {
    List<String> lines = plan.stream().map(String::stripLeading).toList();
    Map<Partition, String> folders =
        Map.copyOf(
            Maps.transformValues(partitions(plan, keys), own -> requireNonNull(own.get(LOCATION))));
    boolean hasAll = Collections.frequency(lines, PARTITION) == folders.size();
    Matcher scan =
        STATISTICS.matcher(
            lines.stream().filter(line -> line.startsWith("Statistics:")).findFirst().orElse(""));
    return new ScanPlan(folders, scan.matches() && hasAll ? Long.parseLong(scan.group(1)) : -1);
  }

  /** Returns the properties of each partition in a plan, as far as its {@link #LOCATION}. */
  static Map<Partition, Map<String, String>> partitions(List<String> plan, List<String> keys) {
    // White space after the indentation may be part of a key's value.
    List<String> lines = plan.stream().map(String::stripLeading).toList();
    Map<Partition, Map<String, String>> found = new HashMap<>();

    for (int at = 0; at < lines.size(); at++) {
      if (lines.get(at).equals(PARTITION)) {

        int end = Math.min(at + 1 + keys.size(), lines.size());
        Map<String, String> values = pairs(lines.subList(at + 1, end), null);
        // The table's own properties follow the partition's.
        Map<String, String> own = pairs(lines.subList(end, lines.size()), LOCATION);
        if (values.keySet().containsAll(keys) && own.containsKey(LOCATION)) {
          found.put(
              Partition.parse(
                  keys.stream()
                      .map(key -> Partition.folderName(key, values.getOrDefault(key, "")))
                      .collect(joining("/"))),
              own);
        }
      }
    }
    return found;
  }

  /**
   * Reads lines of a name and a value, up to and including the one with the last name, if given.
   */
  private static Map<String, String> pairs(List<String> lines, @Nullable String last) {
    Map<String, String> pairs = new HashMap<>();
    for (String line : lines) {
      List<String> parts = Splitter.on(' ').limit(2).splitToList(line);
      pairs.put(parts.get(0), Iterables.get(parts, 1, ""));
      if (parts.get(0).equals(last)) {
        break;
      }
    }
    return pairs;
  }
}
