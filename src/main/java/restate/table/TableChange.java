package restate.table;

import java.util.Optional;
import restate.ledger.LedgerPosition;

/**
 * A change of rows, which the kernel takes through these steps in order. It records the intent
 * between the first two, and repeats the whole change if it is interrupted after that.
 */
public interface TableChange {
  /** Does all that can be done without a reader seeing it, so that most faults show early. */
  default void prepare() {}

  /**
   * Makes the change, which need not be atomic but must be idempotent.
   *
   * <p>A {@link ErrorCode#isTableFault table fault} means that the change is over. After any other
   * failure it may have failed, have succeeded, or land later, until the next {@link
   * EventTable#fence}.
   *
   * @param position is stored in the table before any row changes, or together with the rows
   */
  void publish(Optional<LedgerPosition> position, Steps steps);

  /** Fails unless the table has what the change was to give it. */
  default void prove() {}

  /** Hears of each step of publishing before it is taken. */
  interface Steps {
    void next(int done, int total);
  }
}
