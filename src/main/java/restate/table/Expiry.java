package restate.table;

import org.jspecify.annotations.Nullable;

/**
 * The removal of the rows and rejects before the retention cut-offs.
 *
 * @param change removes them, and stores the cut-off
 * @param isEmpty whether the table would stay as it is
 * @param partitions how many partitions go
 * @param rejectPeriods how many periods lose their rejects
 * @param snapshots how many old snapshots go, or null if the table has no such thing
 */
public record Expiry(
    TableChange change,
    boolean isEmpty,
    int partitions,
    int rejectPeriods,
    @Nullable Integer snapshots) {
  public Expiry(TableChange change, boolean isEmpty, int partitions, int rejectPeriods) {
    this(change, isEmpty, partitions, rejectPeriods, null);
  }
}
