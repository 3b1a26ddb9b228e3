package restate.commit.replace;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import restate.archive.PeriodRequest;
import restate.error.Failure;
import restate.error.Refusal;
import restate.ledger.Version;
import restate.model.PeriodId;

/**
 * Chooses the files of a batch's periods, some of them before their turn. Each is chosen once, and
 * whatever went wrong in that is thrown when its turn comes.
 */
final class EarlySelection {
  private final FileSelector selector;
  private final Collection<PeriodId> waiting;
  private final Map<PeriodId, Supplier<Optional<PeriodRequest>>> chosen = new HashMap<>();

  /** Takes the queue of the periods whose turn is yet to come. */
  EarlySelection(FileSelector selector, Collection<PeriodId> waiting) {
    this.selector = selector;
    this.waiting = waiting;
  }

  Optional<PeriodRequest> inTurn(PeriodId period) {
    Supplier<Optional<PeriodRequest>> early = chosen.remove(period);
    return early == null ? selector.selectAndArchive(period) : early.get();
  }

  void approve(Version next) {
    selector.approve(next);
  }

  /** Returns the request of a waiting period, unless it has been asked for already. */
  Optional<PeriodRequest> early(PeriodId period) {
    if (!selector.mayBeAskedEarly() || chosen.containsKey(period) || !waiting.contains(period)) {
      return Optional.empty();
    }
    try {
      Optional<PeriodRequest> request = selector.selectAndArchive(period);
      chosen.put(period, () -> request);
      return request;
    } catch (Refusal | Failure e) {
      chosen.put(
          period,
          () -> {
            throw e;
          });
      return Optional.empty();
    }
  }
}
