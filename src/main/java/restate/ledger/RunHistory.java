package restate.ledger;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import restate.model.PeriodId;

/** Works out from the ledger's entries what each run did. */
public final class RunHistory {
  private final NavigableMap<Long, RunSummary> runs = new TreeMap<>();
  private final Map<String, Entry.Intent> intents = new HashMap<>();

  /**
   * What one run did.
   *
   * @param uncommitted the periods that it began to change and did not commit
   */
  public record RunSummary(
      RunStamp run,
      List<Version> versions,
      Set<PeriodId> uncommitted,
      List<Entry.Skip> skips,
      Set<String> otherWork,
      Map<String, Annotation> annotations) {}

  /** A fact that an extension adds to a run. It has a field in JSON, and a line in the text. */
  public record Annotation(long run, String field, Object value, String line) {}

  private RunHistory() {}

  /** Summarizes the runs. The entries must be in order, and include the intent of each commit. */
  static List<RunSummary> of(Stream<Entry> entries) {
    RunHistory history = new RunHistory();
    entries.forEach(history::apply);
    return List.copyOf(history.runs.values());
  }

  private void apply(Entry entry) {
    if (entry instanceof Entry.Intent intent) {
      intents.put(intent.attempt(), intent);
      intent
          .changes()
          .forEach(change -> summaryOf(intent.run()).uncommitted().add(change.period()));
    } else if (entry instanceof Entry.Commit commit) {
      Entry.Intent intent = requireNonNull(intents.remove(commit.attempt()));
      commit(summaryOf(intent.run()), intent.changes());
    } else if (entry instanceof Entry.Adoption adoption) {
      commit(summaryOf(adoption.run()), adoption.changes());
    } else if (entry instanceof Entry.Skip skip) {
      summaryOf(skip.run()).skips().add(skip);
    } else if (entry instanceof Entry.OfExtension other) {
      apply(other);
    } else if (entry instanceof Entry.OfRun work && work.run() != null) {
      summaryOf(work.run()).otherWork().add(describe(entry));
    }
  }

  private void apply(Entry.OfExtension entry) {
    RunSummary own = summaryOf(entry.run());
    boolean changedTable =
        !own.versions().isEmpty()
            || own.otherWork().stream().anyMatch(work -> work.startsWith(Entry.ExpiryIntent.KIND));
    if (!entry.followsTable() || !changedTable) {
      own.otherWork().add(entry.summary());
    }
    entry
        .annotation()
        .ifPresent(
            annotation ->
                Optional.ofNullable(runs.get(annotation.run()))
                    .ifPresent(run -> run.annotations().put(annotation.field(), annotation)));
  }

  private static String describe(Entry entry) {
    if (entry instanceof Entry.ExpiryIntent expiry) {
      return "expiry"
          + (expiry.floors().table() == null
              ? ""
              : " of event hours before " + expiry.floors().table());
    }
    if (entry instanceof Entry.Privacy) {
      return "removal of a mask or an ignored field";
    }
    if (entry instanceof Entry.ErasureIntent erasure) {
      return "erasure of values of " + erasure.values().column();
    }
    return entry instanceof Entry.ImportIntent copying
        ? "copy from " + copying.source()
        : Entry.CompactionIntent.KIND;
  }

  private static void commit(RunSummary summary, List<PeriodChange> changes) {
    for (PeriodChange change : changes) {
      summary.versions().add(change.version());
      summary.uncommitted().remove(change.period());
    }
  }

  private RunSummary summaryOf(RunStamp run) {
    return runs.computeIfAbsent(
        run.number(),
        n ->
            new RunSummary(
                run,
                new ArrayList<>(),
                new TreeSet<>(),
                new ArrayList<>(),
                new TreeSet<>(),
                new TreeMap<>()));
  }
}
