package restate.ledger;

import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import restate.model.ProcessTime;

/**
 * The periods with a rollback that has begun, and of which no {@code rollback} has yet exited 0.
 * Each rollback goes further back, so the same command must be told from a second one.
 */
public final class OpenRollbacks {
  private static final String KIND = "rollback ";

  private final SortedSet<ProcessTime> periods = new TreeSet<>();

  /** The entry by which a command that succeeds closes the period's rollback. */
  public static Entry closing(ProcessTime period) {
    return new Entry.Finished(KIND + period);
  }

  public boolean contains(ProcessTime period) {
    return periods.contains(period);
  }

  List<ProcessTime> all() {
    return List.copyOf(periods);
  }

  void restore(List<ProcessTime> stored) {
    periods.addAll(stored);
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

  /** A straggler comes unattended, so whoever runs the rollback again may not know of it. */
  private void apply(PeriodChange change) {
    if (change.opensRollback()) {
      periods.add(change.period());
    } else if (change.version().kind() != Version.Kind.STRAGGLER) {
      periods.remove(change.period());
    }
  }
}
