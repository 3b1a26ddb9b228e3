package restate.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;
import restate.model.Omittable;
import restate.model.UniqueKey;

/**
 * The records that {@code unique} left out of a version.
 *
 * @param hours their number in each event hour
 * @param repeatedKeys a checksum of the version's keys for which another period has a better
 *     record. While it stays the same, so do the duplicates.
 * @param deletes how many of them meet {@code delete-when}
 * @param differing how many have other values than the first record of their key
 * @param firstValues a checksum of those first records, where other periods have them
 */
public record Duplicates(
    UniqueKey rule,
    SortedMap<EventHour, Long> hours,
    String repeatedKeys,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) long deletes,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) long differing,
    @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) long firstValues) {
  public long count() {
    return hours.values().stream().mapToLong(Long::longValue).sum();
  }

  public Duplicates withHours(SortedMap<EventHour, Long> others) {
    return new Duplicates(rule, others, repeatedKeys, deletes, differing, firstValues);
  }

  /** Returns true if both leave the same records out of the same files. */
  static boolean areAlike(@Nullable Duplicates one, @Nullable Duplicates other) {
    if (one == null || other == null) {
      return one == null && other == null;
    }
    return one.rule.equals(other.rule)
        && one.hours.equals(other.hours)
        && one.repeatedKeys.equals(other.repeatedKeys);
  }
}
