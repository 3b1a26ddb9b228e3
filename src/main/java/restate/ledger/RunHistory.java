package restate.ledger;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import restate.time.ProcessTime;

/** What each run did. */
public final class RunHistory {
  private final NavigableMap<Long, Deeds> runs = new TreeMap<>();

  /**
   * One run.
   *
   * @param uncommitted periods that it began to change and did not commit
   */
  public record Deeds(
      RunStamp run, List<Version> versions, Set<ProcessTime> uncommitted, List<Entry.Skip> skips) {}

  public List<Deeds> all() {
    return List.copyOf(runs.values());
  }

  public long lastNumber() {
    return runs.isEmpty() ? 0 : runs.lastKey();
  }

  Deeds of(RunStamp run) {
    return runs.computeIfAbsent(
        run.number(), n -> new Deeds(run, new ArrayList<>(), new TreeSet<>(), new ArrayList<>()));
  }
}
