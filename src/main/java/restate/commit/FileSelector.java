package restate.commit;

import java.util.Optional;
import restate.error.Refusal;
import restate.input.archive.PeriodRequest;
import restate.ledger.Version;
import restate.model.ProcessTime;

/** A command's part in a run: it says what each period is to hold. */
public interface FileSelector {
  /**
   * Called under the lock, just before the period is read. Empty if there is nothing to do; a
   * {@link Refusal} if the period must keep what it has.
   */
  Optional<PeriodRequest> selectAndArchive(ProcessTime period);

  /**
   * Another run has had the lock. Whatever was seen before, in landing or the ledger, must be seen
   * again before it decides anything.
   */
  default void refresh() {}

  /** A last chance to refuse, once the files have been read. */
  default void approve(Version next) {}

  /** Hears of a refusal, whether planning or reading met it. */
  default void refused(ProcessTime period, Refusal refusal) {}
}
