package restate.extension;

import restate.ledger.Ledger;

/**
 * Keeps something outside the table up to date with the ledger. Each run has its own followers, and
 * calls them under its lock.
 */
public interface Follower {
  /**
   * Fails if rows must not be loaded, because this follower could not process them. It is called
   * again whenever the run has yielded the lock and taken it back.
   */
  default void beforeLoad(RunContext context) {}

  /** Is called before {@code expire} removes anything, and may stop it by failing. */
  default void beforeExpiry(RunContext context) {}

  /** Is called after an intent is recorded and before any row changes, except in a dry run. */
  default void beforeChange(Ledger ledger) {}

  /** Catches up at the end of a run, even if the run changed nothing or failed. */
  void follow(RunContext context);

  /** Returns true if runs that only write to the ledger must skip this follower. */
  default boolean needsTable() {
    return true;
  }
}
