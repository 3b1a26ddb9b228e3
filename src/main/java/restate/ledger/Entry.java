package restate.ledger;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.Omittable;
import restate.model.PeriodLength;
import restate.model.ProcessTime;
import restate.model.TableName;

/**
 * One file of the ledger. The components of these records, and of those that they hold, are the
 * stored format: see docs/state.md before changing one.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Entry.Opened.class, name = "opened"),
  @JsonSubTypes.Type(value = Entry.Bound.class, name = "bound"),
  @JsonSubTypes.Type(value = Entry.Intent.class, name = "intent"),
  @JsonSubTypes.Type(value = Entry.Commit.class, name = "commit"),
  @JsonSubTypes.Type(value = Entry.Adoption.class, name = "adoption"),
  @JsonSubTypes.Type(value = Entry.Skip.class, name = "skip"),
  @JsonSubTypes.Type(value = Entry.Refused.class, name = "refused"),
  @JsonSubTypes.Type(value = Entry.Lifted.class, name = "lifted"),
  @JsonSubTypes.Type(value = Entry.ExpiryIntent.class, name = "expiry"),
  @JsonSubTypes.Type(value = Entry.CompactionIntent.class, name = "rewriting"),
  @JsonSubTypes.Type(value = Entry.ImportIntent.class, name = "copying"),
  @JsonSubTypes.Type(value = Entry.Finished.class, name = "finished"),
  @JsonSubTypes.Type(value = Entry.Compacted.class, name = "compacted"),
  @JsonSubTypes.Type(value = Entry.Checksums.class, name = "checksums")
})
public sealed interface Entry {
  /**
   * The first entry. The table's {@code restate.ledger} property repeats the id.
   *
   * @param strictText false if release 0.1.0 began the ledger, when encodings were guessed
   */
  record Opened(String id, @Omittable boolean strictText) implements Entry {}

  /** The table has been claimed, or has been found at a new address. */
  record Bound(TableName table, String server, Grain grain, PeriodLength period, LayoutName layout)
      implements Entry {
    /** The {@code server} of the local Hive, whose port may change. */
    public static final String LOCAL = "local";
  }

  /** Written before the first statement that changes rows. */
  record Intent(RunStamp run, String attempt, List<PeriodChange> changes) implements Entry {}

  /** Hive counted the rows that the attempt intended. */
  record Commit(String attempt, Instant at) implements Entry {}

  /** Periods that were found in Hive. */
  record Adoption(RunStamp run, List<PeriodChange> changes) implements Entry {}

  /** These bytes are never to be loaded under this name. */
  record Skip(RunStamp run, FileFingerprint file, String reason) implements Entry {}

  /**
   * A load refused a period.
   *
   * @param files stands for the names, sizes and times of the files that were waiting
   */
  record Refused(ProcessTime processTime, String files, String reason) implements Entry {}

  /** What had a period refused has been skipped, put back or taken away. */
  record Lifted(ProcessTime processTime) implements Entry {}

  /** Files whose time changed and whose bytes did not. Spares the next run their checksums. */
  record Checksums(List<FileFingerprint> files) implements Entry {}

  /** The intent of a change that makes no version. It stands until it is {@link Finished}. */
  sealed interface MaintenanceIntent extends Entry {
    RunStamp run();

    /** What it is, as messages and {@link Finished} name it. */
    String kind();
  }

  /** What is below these floors counts as expired from now on, and is about to be removed. */
  record ExpiryIntent(RunStamp run, RetentionCutoffs floors) implements MaintenanceIntent {
    public static final String KIND = "expiry";

    @Override
    public String kind() {
      return KIND;
    }
  }

  /** These partitions are about to be overwritten with their own rows, which that table holds. */
  record CompactionIntent(RunStamp run, TableName copy, List<Part> parts)
      implements MaintenanceIntent {
    public static final String KIND = "compaction";

    /** One partition, as of a version of its period. */
    public record Part(ProcessTime period, int version, EventHour hour, long rows) {}

    @Override
    public String kind() {
      return KIND;
    }
  }

  /** The periods of that table are being copied and adopted. */
  record ImportIntent(RunStamp run, TableName source) implements MaintenanceIntent {
    public static final String KIND = "copy";

    @Override
    public String kind() {
      return KIND;
    }
  }

  /** The chore of this kind is over, or a rollback is: see {@link OpenRollbacks}. */
  record Finished(String kind) implements Entry {}

  /**
   * Compaction has dealt with what was written up to that run, in the hours before that one.
   *
   * @param run null if it found nothing to do
   */
  record Compacted(@Nullable RunStamp run, long through, @Nullable EventHour below)
      implements Entry {}

  /**
   * An entry that a {@link LedgerExtension} declares. A release that lacks the extension refuses
   * the ledger, and says to upgrade.
   */
  non-sealed interface OfExtension extends Entry {
    RunStamp run();

    /** Returns what {@code history} says that the run did. */
    String summary();

    /**
     * Returns whether it only follows the table. If so, a run that changed the table does not list
     * it.
     */
    boolean followsTable();

    /** Returns what it adds to a run in {@code history}, which may be an earlier run. */
    default Optional<RunHistory.Annotation> annotation() {
      return Optional.empty();
    }
  }
}
