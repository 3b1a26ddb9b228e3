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

  /**
   * Is called when {@code verify}, which holds the lock, has recorded other findings than before.
   */
  default void afterVerify(Ledger ledger) {}

  /** Catches up at the end of a run, even if the run changed nothing or failed. */
  void follow(RunContext context);

  /**
   * Returns whether this follower needs Hive. If so, runs that only write to the ledger skip it.
   */
  default boolean needsHive() {
    return true;
  }
}
