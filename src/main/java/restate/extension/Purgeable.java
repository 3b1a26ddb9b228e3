package restate.extension;

import java.util.List;
import restate.archive.privacy.FormerValues;
import restate.error.ErrorCode;
import restate.error.Failure;

/** A {@link Follower} whose history keeps values that the table no longer has. */
public interface Purgeable {
  /** The command that purges every follower. */
  String REMEDY = "restate reprocess --stale";

  /** Catches up with the table, which is clean, and removes these values. Otherwise it fails. */
  void purge(RunContext context, FormerValues values);

  /** Fails with the first of the places that a purge could not reach, if there is one. */
  static void failIfAny(List<Extension.Discrepancy> left) {
    if (!left.isEmpty()) {
      throw new Failure(
          ErrorCode.DIFFERENCE_FOUND,
          "The table is clean, but " + left.get(0).message() + ".\nNext: " + left.get(0).remedy());
    }
  }
}
