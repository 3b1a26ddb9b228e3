package restate.commit.replace;

import java.util.Optional;
import restate.archive.PeriodRequest;
import restate.error.Refusal;
import restate.ledger.Version;
import restate.model.PeriodId;

/** A command's part in a replacement: choosing which files each period is to hold. */
public interface FileSelector {
  /**
   * Chooses the period's files, and copies the new ones into the archive. Returns empty if there is
   * nothing to do, and throws a {@link Refusal} if the period must keep what it has.
   */
  Optional<PeriodRequest> selectAndArchive(PeriodId period);

  /** Returns true if a period may be selected before an earlier one has been approved. */
  default boolean mayBeAskedEarly() {
    return false;
  }

  /** Reads landing and the ledger again, because another run has held the lock. */
  default void refresh() {}

  /** Gives the command a last chance to refuse the period, once the files have been read. */
  default void approve(Version next) {}

  /**
   * Reports a refusal to the command, whether it arose in choosing the files or in reading them.
   */
  default void refused(PeriodId period, Refusal refusal) {}

  /** Returns the refusal as it is to be reported, with any way out that only this command has. */
  default Refusal advise(PeriodId period, Refusal refusal) {
    return refusal;
  }
}
