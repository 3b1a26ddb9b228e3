package restate.ledger;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger knows about expiry, compaction, imports and erasure.
 *
 * @param unfinishedWork the unfinished maintenance intents, at most one of each kind
 * @param compacted how far compaction has come, or null before the first compaction
 */
public record MaintenanceState(
    @JsonProperty("floors") RetentionCutoffs cutoffs,
    @JsonProperty("chores") List<Entry.MaintenanceIntent> unfinishedWork,
    Entry.@Nullable Compacted compacted) {
  static final MaintenanceState NONE = new MaintenanceState(RetentionCutoffs.NONE, List.of(), null);

  public <T extends Entry.MaintenanceIntent> Optional<T> unfinished(Class<T> kind) {
    return unfinishedWork.stream().filter(kind::isInstance).map(kind::cast).findFirst();
  }

  /** Returns whether compaction has examined the table since the given run. */
  public boolean isCompactedSince(long run) {
    return compacted != null && run <= compacted.through();
  }

  MaintenanceState after(Entry entry) {
    if (entry instanceof Entry.MaintenanceIntent intent) {
      return new MaintenanceState(
          intent instanceof Entry.ExpiryIntent expiry ? cutoffs.raisedTo(expiry.floors()) : cutoffs,
          Stream.concat(without(intent.kind()).stream(), Stream.of(intent)).toList(),
          compacted);
    }
    if (entry instanceof Entry.Erased) {
      return new MaintenanceState(cutoffs, without(Entry.ErasureIntent.KIND), compacted);
    }
    if (entry instanceof Entry.Finished finished) {
      return new MaintenanceState(cutoffs, without(finished.kind()), compacted);
    }

    return entry instanceof Entry.Compacted mark
        ? new MaintenanceState(cutoffs, unfinishedWork, mark)
        : this;
  }

  private List<Entry.MaintenanceIntent> without(String kind) {
    return unfinishedWork.stream().filter(intent -> !intent.kind().equals(kind)).toList();
  }
}
