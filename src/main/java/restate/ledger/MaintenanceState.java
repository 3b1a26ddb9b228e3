package restate.ledger;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import restate.extension.delta.DeltaState;
import restate.extension.rollup.RollupState;

/**
 * What the ledger knows besides periods and files.
 *
 * @param chores those that were begun and not finished, one of a kind at most
 * @param compacted how far compaction has come; null before the first
 */
public record MaintenanceState(
    RetentionCutoffs floors,
    List<Entry.MaintenanceIntent> chores,
    Entry.@Nullable Compacted compacted,
    Map<String, RollupState> rollups,
    @Nullable DeltaState delta) {
  public static final MaintenanceState NONE =
      new MaintenanceState(RetentionCutoffs.NONE, List.of(), null, Map.of(), null);

  public <T extends Entry.MaintenanceIntent> Optional<T> unfinished(Class<T> kind) {
    return chores.stream().filter(kind::isInstance).map(kind::cast).findFirst();
  }

  /** Whether compaction has looked at the table since that run. */
  public boolean isCompactedSince(long run) {
    return compacted != null && run <= compacted.through();
  }

  public Optional<RollupState> rollup(String name) {
    return Optional.ofNullable(rollups.get(name));
  }

  public MaintenanceState after(Entry entry) {
    if (entry instanceof Entry.MaintenanceIntent chore) {
      return new MaintenanceState(
          chore instanceof Entry.ExpiryIntent expiry ? floors.raisedTo(expiry.floors()) : floors,
          Stream.concat(without(chore.kind()).stream(), Stream.of(chore)).toList(),
          compacted,
          rollups,
          delta);
    }
    if (entry instanceof Entry.Finished finished) {
      return new MaintenanceState(floors, without(finished.kind()), compacted, rollups, delta);
    }
    if (entry instanceof Entry.Rollup rollup) {
      Map<String, RollupState> marks = new TreeMap<>(rollups);
      marks.put(rollup.name(), rollup.mark());
      return new MaintenanceState(floors, chores, compacted, marks, delta);
    }
    if (entry instanceof Entry.Delta copy) {
      return new MaintenanceState(floors, chores, compacted, rollups, copy.mark());
    }
    return entry instanceof Entry.Compacted mark
        ? new MaintenanceState(floors, chores, mark, rollups, delta)
        : this;
  }

  private List<Entry.MaintenanceIntent> without(String kind) {
    return chores.stream().filter(chore -> !chore.kind().equals(kind)).toList();
  }
}
