package restate.ledger;

import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import restate.model.PeriodId;

/**
 * The periods for which a rollback has begun, but no {@code rollback} command has yet exited 0.
 * Each rollback goes one version further back, so a retry must be told apart from a second
 * rollback.
 */
public final class OpenRollbacks {
  private static final String KIND = "rollback ";

  private final SortedSet<PeriodId> periods;

  OpenRollbacks(List<PeriodId> stored) {
    this.periods = new TreeSet<>(stored);
  }

  /** Returns the entry with which a successful command closes the period's rollback. */
  public static Entry closing(PeriodId period) {
    return new Entry.Finished(KIND + period);
  }

  public boolean contains(PeriodId period) {
    return periods.contains(period);
  }

  List<PeriodId> all() {
    return List.copyOf(periods);
  }

  void apply(Entry entry) {
    if (entry instanceof Entry.Intent intent) {
      intent.changes().forEach(this::apply);
    } else if (entry instanceof Entry.Adoption adoption) {
      adoption.changes().forEach(this::apply);
    } else if (entry instanceof Entry.Finished) {
      periods.removeIf(period -> closing(period).equals(entry));
    }
  }

  /**
   * A straggler leaves a rollback open. It is loaded unattended, so the person who retries the
   * rollback may not know about it.
   */
  private void apply(PeriodChange change) {
    if (change.opensRollback()) {
      periods.add(change.period());
    } else if (!change.version().kind().isAddition() && !change.version().kind().isConsequence()) {
      periods.remove(change.period());
    }
  }
}
