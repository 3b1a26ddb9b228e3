package restate.extension.delta;

import com.google.common.base.Joiner;
import io.delta.kernel.statistics.DataFileStatistics;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.model.Grain;
import restate.model.PartitionKeys;
import restate.model.PeriodHour;
import restate.model.PeriodId;

/**
 * A Parquet file of a Delta table.
 *
 * @param path the path relative to the table's folder
 * @param keys the file's partition values; a null value is empty or absent
 * @param statistics the statistics of a file that is about to be added
 */
record DeltaFile(
    String path,
    Map<String, String> keys,
    long size,
    long modified,
    long rows,
    Optional<DataFileStatistics> statistics) {
  private static final Pattern OWN =
      Pattern.compile(
          "event_year=[0-9]+/(?:event_[a-z]+=[0-9]+/)+process_time=[0-9]+/[0-9]+-v([0-9]{1,9})-c[0-9]+-[0-9]+\\.parquet");

  /**
   * Returns the path for a new file. It includes the Delta version, so a repair never reuses the
   * name of a file that older Delta versions read.
   */
  static String path(PeriodHour partition, Grain grain, int version, long commit, int number) {
    String folder = Joiner.on('/').withKeyValueSeparator('=').join(keys(partition, grain));
    String name = partition.period() + "-v" + version + "-c" + commit + "-" + number;
    return folder + "/" + name + ".parquet";
  }

  static Map<String, String> keys(PeriodHour partition, Grain grain) {
    Map<String, String> keys = new LinkedHashMap<>();
    PartitionKeys.of(grain).forEach(key -> keys.put(key, partition.values().get(keys.size())));
    return keys;
  }

  /**
   * Returns whether restate wrote the file. The whole path must match, because a table in a
   * subfolder has the same file names.
   */
  static boolean isOwn(String path) {
    return OWN.matcher(path).matches();
  }

  /** Returns the period of one of restate's own files. */
  static PeriodId periodOf(String path) {
    return new PeriodId(path.replaceFirst(".*/([0-9]+)-v.*", "$1"));
  }

  PeriodHour partition(Grain grain) {
    return new PeriodHour(
        PartitionKeys.of(grain).stream().map(key -> keys.getOrDefault(key, "")).toList());
  }

  /** Returns the version of the period that the file holds, or 0 for another writer's file. */
  int version() {
    Matcher name = OWN.matcher(path);
    return name.matches() ? Integer.parseInt(name.group(1)) : 0;
  }
}
