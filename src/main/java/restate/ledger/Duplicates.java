package restate.ledger;

import java.util.SortedMap;
import restate.model.EventHour;
import restate.model.UniqueKey;

/**
 * The duplicates that were left out of a version.
 *
 * @param hours the number of duplicates in each event hour
 * @param repeatedKeys a checksum of the version's keys that earlier periods also had. While it
 *     stays the same, so do the duplicates.
 */
public record Duplicates(UniqueKey rule, SortedMap<EventHour, Long> hours, String repeatedKeys) {
  public long count() {
    return hours.values().stream().mapToLong(Long::longValue).sum();
  }
}
