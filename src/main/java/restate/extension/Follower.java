package restate.extension;

import restate.commit.Run;
import restate.ledger.Ledger;

/** Keeps something outside the table level with the ledger. It is called under the lock. */
public interface Follower {

  /** An intent has been recorded, and no row has changed yet. A dry run does not call this. */
  default void beforeChange(Ledger ledger) {}

  /** The run is over, whether or not it changed anything, and whether or not it failed. */
  void follow(Run run);
}
