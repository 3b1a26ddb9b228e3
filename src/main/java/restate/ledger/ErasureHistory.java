package restate.ledger;

import static java.util.stream.Collectors.toSet;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import restate.model.ErasedValues;
import restate.model.PeriodId;

/** The erasures in a ledger. Their hashes can be many, so they are read only when needed. */
public final class ErasureHistory {
  private final LedgerFiles store;
  private final List<Request> requests;
  private final List<Completion> completions;
  private final Map<Request, ErasedValues> read = new HashMap<>();
  private @Nullable List<ErasedValues> merged;

  /** An {@link Entry.ErasureIntent}. */
  record Request(long entry, long run) {}

  /** An {@link Entry.Erased}, with the number of requests that there had been by then. */
  record Completion(long entry, int requests) {}

  /** The part of a checkpoint that this class restores. */
  record Stored(List<Request> requests, List<Completion> completions) {}

  ErasureHistory(Stored stored, LedgerFiles store) {
    this.requests = new ArrayList<>(stored.requests());
    this.completions = new ArrayList<>(stored.completions());
    this.store = store;
  }

  /** Takes the erased values out of every entry's free text. */
  public void redactEntries(Runnable lockCheck) {
    new LedgerRedaction(store).perform(values(), lockCheck);
  }

  /** Returns whether an entry has one of these values in a field that cannot be changed. */
  public boolean mustKeep(List<ErasedValues> values) {
    return new LedgerRedaction(store).mustKeep(values);
  }

  /** Returns how many requests there have been. A follower compares this with those it has done. */
  public int count() {
    return requests.size();
  }

  /** Returns the values of each request, oldest first. */
  public List<ErasedValues> requests() {
    return requests.stream().map(request -> read.computeIfAbsent(request, this::valuesOf)).toList();
  }

  private ErasedValues valuesOf(Request request) {
    return ((Entry.ErasureIntent) store.read(request.entry())).values();
  }

  /** Returns every value that has ever been erased. */
  public List<ErasedValues> values() {
    if (merged == null) {
      merged = ErasedValues.merged(requests().stream());
    }
    return merged;
  }

  /** Returns the run of the oldest request that has not been completed. There must be one. */
  public long unfinishedSince() {
    int done = completions.isEmpty() ? 0 : completions.get(completions.size() - 1).requests();
    return requests.get(done).run();
  }

  /** Returns the periods that the requests after the first so many have reached. */
  public Set<PeriodId> periodsAfter(int done) {
    return completions.stream()
        .filter(completion -> completion.requests() > done)
        .flatMap(completion -> ((Entry.Erased) store.read(completion.entry())).periods().stream())
        .collect(toSet());
  }

  /**
   * Returns false if the archive shows that the table never had a value of the requests after the
   * first so many.
   */
  public boolean mayHaveReached(Ledger ledger, int done) {
    return ledger.maintenance().unfinished(Entry.ErasureIntent.class).isPresent()
        || !periodsAfter(done).isEmpty()
        || !ledger.summaries().stream()
            .allMatch(period -> ledger.hasEveryVersionOf(period.processTime()));
  }

  void apply(Entry entry, long number) {
    if (entry instanceof Entry.ErasureIntent intent) {
      Request request = new Request(number, intent.run().number());
      requests.add(request);
      read.put(request, intent.values());
      merged = null;
    } else if (entry instanceof Entry.Erased) {
      completions.add(new Completion(number, requests.size()));
    }
  }

  Stored stored() {
    return new Stored(List.copyOf(requests), List.copyOf(completions));
  }
}
