package restate.table;

/**
 * The removal of the rows and rejects before the retention cut-offs.
 *
 * @param change removes them, and stores the cut-off
 * @param isEmpty whether the table would stay as it is
 * @param partitions how many partitions go
 * @param rejectPeriods how many periods lose their rejects
 */
public record Expiry(TableChange change, boolean isEmpty, int partitions, int rejectPeriods) {}
