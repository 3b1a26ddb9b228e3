package restate.ledger;

import com.google.common.collect.Table;
import com.google.common.collect.TreeBasedTable;
import java.util.List;
import java.util.Optional;

/**
 * The entries that still stand: the last one of each type and subject, unless another has ended it.
 */
final class StandingEntries {
  private final Table<String, String, Entry.Standing> byTypeAndSubject = TreeBasedTable.create();

  StandingEntries(List<Entry.Standing> stored) {
    stored.forEach(this::put);
  }

  <E extends Entry.Standing> Optional<E> find(Class<E> type) {
    return find(type, "");
  }

  <E extends Entry.Standing> Optional<E> find(Class<E> type, String subject) {
    return Optional.ofNullable(type.cast(byTypeAndSubject.get(type.getName(), subject)));
  }

  /** Returns the entries of one type, sorted by subject. */
  <E extends Entry.Standing> List<E> all(Class<E> type) {
    return byTypeAndSubject.values().stream().filter(type::isInstance).map(type::cast).toList();
  }

  void apply(Entry entry) {
    if (entry instanceof Entry.Refused refused) {
      Optional<Entry.Refused> last = find(Entry.Refused.class, refused.subject());
      put(last.isPresent() ? last.get().followedBy(refused) : refused);
    } else if (entry instanceof Entry.Standing standing) {
      put(standing);
    } else if (entry instanceof Entry.Lifted lifted) {
      end(Entry.Refused.class, lifted.processTime().digits());
    } else if (entry.equals(Entry.SweepBegun.END)) {
      end(Entry.SweepBegun.class, "");
    }
  }

  /**
   * Ends a period's refusal, unless the change loads no landing file and so leaves the refused one
   * waiting.
   */
  void commit(PeriodChange change) {
    if (!change.taken().isEmpty() && change.version().kind() != Version.Kind.ROLLBACK) {
      end(Entry.Refused.class, change.period().digits());
    }
  }

  private void put(Entry.Standing entry) {
    byTypeAndSubject.put(entry.getClass().getName(), entry.subject(), entry);
  }

  private void end(Class<? extends Entry.Standing> type, String subject) {
    byTypeAndSubject.remove(type.getName(), subject);
  }
}
