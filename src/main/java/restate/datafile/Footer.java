package restate.datafile;

import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What a data file says of itself.
 *
 * @param periods each period's rows, if restate wrote the file and it has {@code process_time}
 * @param periodRange bounds every {@code process_time} in the file. It is empty if there are only
 *     nulls or no such column, and unbounded if the file has no statistics.
 * @param isExact whether {@link DataFormat#read} gives the same values as Hive does
 */
public record Footer(
    long rows, Map<String, Long> periods, Optional<Range<String>> periodRange, boolean isExact) {
  /** The key of the file's metadata that has {@link #periods}. */
  public static final String PERIODS = "restate.periods";

  /** A tool that joins or rewrites files may keep outdated counts, which are dropped. */
  public Footer {
    if (periods.values().stream().mapToLong(Long::longValue).sum() != rows) {
      periods = Map.of();
    }
  }

  /** Returns the text in which a file's metadata has these counts. */
  public static String format(Map<String, Long> periods) {
    return Joiner.on(',').withKeyValueSeparator('=').join(new TreeMap<>(periods));
  }

  public static Map<String, Long> parse(String periods) {
    return Map.copyOf(
        Maps.transformValues(
            Splitter.on(',').omitEmptyStrings().withKeyValueSeparator('=').split(periods),
            Long::valueOf));
  }
}
