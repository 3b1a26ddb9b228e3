package restate.table;

/** Removes the rows and rejects before the retention cut-offs, and stores the cut-off. */
public interface Expiry extends TableChange {
  /** Returns true if the table would stay as it is. */
  boolean isEmpty();

  /** Returns how many partitions go. */
  int partitions();

  /** Returns how many periods lose their rejects. */
  int rejectPeriods();
}
