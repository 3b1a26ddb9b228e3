package restate.ledger;

import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/** The questions to a ledger whose answers take longer the longer its history is. */
public final class LedgerScans {
  private final Ledger ledger;
  private final LedgerFiles store;
  private final ExtensionStates extensions;

  LedgerScans(Ledger ledger, LedgerFiles store, ExtensionStates extensions) {
    this.ledger = ledger;
    this.store = store;
    this.extensions = extensions;
  }

  /** Returns whether a run after that one has made a version of any period. */
  public boolean hasVersionsAfter(long run) {
    return ledger.lastRun() > run
        && ledger.summaries().stream().anyMatch(period -> period.run() > run);
  }

  /** Returns when the current version of a period with no unfinished change was recorded. */
  public Instant committedAt(PeriodId period) {
    PeriodHistory history = ledger.period(period);
    return store.read(Lists.reverse(history.entries()).get(0)) instanceof Entry.Commit commit
        ? commit.at()
        : Lists.reverse(history.versions()).get(0).run().started();
  }

  /** Reads every entry, and returns those of one type. */
  public <E extends Entry> Stream<E> readAll(Class<E> type) {
    return readAfter(0, type);
  }

  /** Reads the entries after the one with this number, and returns those of one type. */
  public <E extends Entry> Stream<E> readAfter(long number, Class<E> type) {
    return LongStream.rangeClosed(number + 1, ledger.length())
        .mapToObj(store::read)
        .filter(type::isInstance)
        .map(type::cast);
  }

  /** Returns the fields that extensions add to each run in {@code history}. */
  public List<String> historyFields() {
    return extensions.extensions().stream()
        .flatMap(extension -> extension.historyFields().stream())
        .toList();
  }

  /**
   * Reads the entries, oldest first. With a range, it may leave out those that concern none of its
   * periods.
   */
  public Stream<Entry> entriesOf(Optional<PeriodRange> range) {
    Stream<Long> numbers =
        range.isEmpty() || extensions.annotateRuns()
            ? LongStream.rangeClosed(1, ledger.length()).boxed()
            : ledger.periods(range).stream()
                .flatMap(period -> ledger.period(period).entries().stream())
                .distinct()
                .sorted();
    return numbers.map(store::read);
  }
}
