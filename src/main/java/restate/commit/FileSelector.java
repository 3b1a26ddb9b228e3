package restate.commit;

import java.util.Optional;
import restate.error.Refusal;
import restate.input.archive.PeriodRequest;
import restate.ledger.Version;
import restate.model.ProcessTime;

/** A command's part in a replacement: it says which files each period is to hold. */
public interface FileSelector {
  /**
   * Chooses the period's files, and copies the new ones into the archive. Returns empty if there is
   * nothing to do, and throws a {@link Refusal} if the period must keep what it has.
   */
  Optional<PeriodRequest> selectAndArchive(ProcessTime period);

  /** Looks at landing and the ledger again, because another run has had the lock. */
  default void refresh() {}

  /** Gets a last chance to refuse, once the files have been read. */
  default void approve(Version next) {}

  /** Hears of a refusal, whether choosing or reading met it. */
  default void refused(ProcessTime period, Refusal refusal) {}
}
