package restate.table.hive.sql;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.model.Partition;

/**
 * What Hive would read for a query, according to EXPLAIN EXTENDED. That output has no fixed format,
 * so a plan may only confirm what is expected. A plan that differs proves nothing.
 *
 * @param folders the location of each partition
 * @param rows the total that Hive's statistics have for them, or -1 if they are incomplete
 */
public record ScanPlan(Map<Partition, String> folders, long rows) {
  private static final Pattern STATISTICS =
      Pattern.compile("Statistics: Num rows: ([0-9]{1,18}) .*Basic stats: COMPLETE.*");

  static ScanPlan parse(List<String> plan, List<String> keys) {
    // White space after the indentation may be part of a key's value.
    List<String> lines = plan.stream().map(String::stripLeading).toList();
    Map<Partition, String> folders = new HashMap<>();
    Map<String, String> values = new HashMap<>();
    int partitions = 0;
    for (int at = 0; at < lines.size(); at++) {
      String line = lines.get(at);
      if (line.equals("partition values:")) {
        partitions++;
        values.clear();
        for (String pair : lines.subList(at + 1, Math.min(at + 1 + keys.size(), lines.size()))) {
          List<String> parts = Splitter.on(' ').limit(2).splitToList(pair);
          values.put(parts.get(0), Iterables.get(parts, 1, ""));
        }
      } else if (line.startsWith("location ") && values.keySet().containsAll(keys)) {
        // The table's own location follows the partition's.
        folders.put(
            Partition.parse(
                keys.stream()
                    .map(key -> Partition.folderName(key, values.getOrDefault(key, "")))
                    .collect(joining("/"))),
            line.substring("location ".length()));
        values.clear();
      }
    }
    Matcher scan =
        STATISTICS.matcher(
            lines.stream().filter(line -> line.startsWith("Statistics:")).findFirst().orElse(""));
    return new ScanPlan(
        folders,
        scan.matches() && partitions == folders.size() ? Long.parseLong(scan.group(1)) : -1);
  }
}
