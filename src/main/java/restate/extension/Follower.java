package restate.extension;

import restate.ledger.Ledger;

/**
 * Keeps something outside the table up to date with the ledger. Each run has its own followers, and
 * calls them under its lock.
 */
public interface Follower {
  /**
   * Fails if rows must not be loaded, because this could not follow them. It is called again after
   * each gap in the lock.
   */
  default void beforeLoad(RunContext context) {}

  /** Is called before {@code expire} removes anything, and may stop it by failing. */
  default void beforeExpiry(RunContext context) {}

  /**
   * Is called when an intent has been recorded, and no row has changed yet. A dry run leaves it
   * out.
   */
  default void beforeChange(Ledger ledger) {}

  /**
   * Catches up at the end of a run, whether or not that changed anything, and whether or not it
   * failed.
   */
  void follow(RunContext context);

  /**
   * Returns whether this needs Hive. If so, it is left out of runs that only write to the ledger.
   */
  default boolean needsHive() {
    return true;
  }
}
