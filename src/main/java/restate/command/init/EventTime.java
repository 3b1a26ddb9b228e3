package restate.command.init;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A way to get the event time from a feed's records.
 *
 * @param paths one field, alternatives of which a record has one, or a date and a time to join
 * @param format the {@code source.time-format} that it needs, if any
 * @param rank how likely it is the time at which the event happened
 * @param filled in how many of the kept records it is a time
 * @param medians the median time of each sampled file
 */
record EventTime(
    List<List<String>> paths,
    boolean joined,
    Optional<String> format,
    int rank,
    int filled,
    Map<String, Instant> medians) {
  static final String FILE = "$file";

  List<String> spelledPaths() {
    return paths.stream().map(path -> String.join(".", path)).toList();
  }

  /** Returns the field, if the time is simply one field at the top of the record. */
  Optional<String> field() {
    return paths.size() == 1 && paths.get(0).size() == 1
        ? Optional.of(paths.get(0).get(0))
        : Optional.empty();
  }

  EventTime withRank(int other) {
    return new EventTime(paths, joined, format, other, filled, medians);
  }

  /** Returns it as {@code --event-time} takes it. */
  String spelling() {
    return String.join(joined ? "," : " or ", spelledPaths());
  }
}
