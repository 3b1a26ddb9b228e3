package restate.extension;

import restate.input.privacy.FormerValues;

/** A {@link Follower} whose history keeps values that the table no longer has. */
public interface Purgeable {
  /** The command that purges every follower. */
  String REMEDY = "restate reprocess --stale";

  /** Catches up with the table, which is clean, and removes these values. Otherwise it fails. */
  void purge(RunContext context, FormerValues values);
}
