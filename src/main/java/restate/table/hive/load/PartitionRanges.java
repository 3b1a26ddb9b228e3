package restate.table.hive.load;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import restate.model.Partition;
import restate.sql.Quoting;
import restate.sql.Template;
import restate.table.PeriodReplacement;
import restate.table.hive.core.HiveTable;

/** Chooses staged rows by their keys, where a partition's rows are not in one file. */
final class PartitionRanges {
  private PartitionRanges() {}

  /** Returns a condition for each INSERT, which stays within the server's limit on partitions. */
  static List<String> forInserts(List<PeriodReplacement> replacements, HiveTable table) {
    List<Partition> partitions =
        replacements.stream().flatMap(one -> one.after().keySet().stream()).toList();
    return Lists.partition(partitions, table.traits().partitionsPerInsert()).stream()
        .map(PartitionRanges::condition)
        .toList();
  }

  /** The partitions must be consecutive within each period. */
  private static String condition(List<Partition> partitions) {
    Map<String, List<String>> hours = new TreeMap<>();
    for (Partition partition : partitions) {
      hours
          .computeIfAbsent(partition.period(), key -> new ArrayList<>())
          .add(partition.hour().orElseThrow().digits());
    }
    return hours.entrySet().stream()
        .map(
            period ->
                Template.named("load/partition-range")
                    .with("period", Quoting.literal(period.getKey()))
                    .with("first", Quoting.literal(Collections.min(period.getValue())))
                    .with("last", Quoting.literal(Collections.max(period.getValue())))
                    .render())
        .collect(joining("\n  OR "));
  }
}
