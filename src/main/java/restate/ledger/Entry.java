package restate.ledger;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.model.AddedColumns;
import restate.model.ErasedValues;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.LayoutName;
import restate.model.Omittable;
import restate.model.PartitionSpec;
import restate.model.PeriodId;
import restate.model.PeriodLength;
import restate.model.PrivacyRules;
import restate.model.TableName;
import restate.storage.Checksum;

/**
 * One entry of the ledger, stored as one file. The components of these records, and of the records
 * that they contain, are the stored format. Never rename one.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Entry.Opened.class, name = "opened"),
  @JsonSubTypes.Type(value = Entry.Bound.class, name = "bound"),
  @JsonSubTypes.Type(value = Entry.Since.class, name = "since"),
  @JsonSubTypes.Type(value = Entry.Intent.class, name = "intent"),
  @JsonSubTypes.Type(value = Entry.Commit.class, name = "commit"),
  @JsonSubTypes.Type(value = Entry.Adoption.class, name = "adoption"),
  @JsonSubTypes.Type(value = Entry.Skip.class, name = "skip"),
  @JsonSubTypes.Type(value = Entry.SenderSkip.class, name = "sender"),
  @JsonSubTypes.Type(value = Entry.Refused.class, name = "refused"),
  @JsonSubTypes.Type(value = Entry.Lifted.class, name = "lifted"),
  @JsonSubTypes.Type(value = Entry.ExpiryIntent.class, name = "expiry"),
  @JsonSubTypes.Type(value = Entry.CompactionIntent.class, name = "rewriting"),
  @JsonSubTypes.Type(value = Entry.ImportIntent.class, name = "copying"),
  @JsonSubTypes.Type(value = Entry.ErasureIntent.class, name = "erasure"),
  @JsonSubTypes.Type(value = Entry.Erased.class, name = "erased"),
  @JsonSubTypes.Type(value = Entry.Finished.class, name = "finished"),
  @JsonSubTypes.Type(value = Entry.SweepBegun.class, name = "sweep"),
  @JsonSubTypes.Type(value = Entry.Compacted.class, name = "compacted"),
  @JsonSubTypes.Type(value = Entry.Checksums.class, name = "checksums"),
  @JsonSubTypes.Type(value = Entry.Privacy.class, name = "privacy"),
  @JsonSubTypes.Type(value = Entry.Columns.class, name = "columns"),
  @JsonSubTypes.Type(value = Entry.Copies.class, name = "copies"),
  @JsonSubTypes.Type(value = Entry.Strays.class, name = "strays"),
  @JsonSubTypes.Type(value = Entry.Pending.class, name = "pending"),
  @JsonSubTypes.Type(value = Entry.NullsAccepted.class, name = "nulls")
})
public sealed interface Entry {
  /** An entry that stands until a later one of its type and subject supersedes it. */
  sealed interface Standing extends Entry {
    default String subject() {
      return "";
    }
  }

  /** An entry that a run has numbered, or may have. */
  sealed interface OfRun extends Entry {
    @Nullable RunStamp run();
  }

  /**
   * The first entry. The table's {@code restate.ledger} property repeats the id.
   *
   * @param strictText false if the ledger was created by release 0.1.0, which guessed encodings
   */
  record Opened(String id, @Omittable boolean strictText) implements Standing {}

  /**
   * Records that the table has been claimed, or has been found at a new address.
   *
   * @param layout the oldest ledgers have none, and mean the default
   * @param keys older ledgers have none, and mean the usual keys
   * @param microseconds whether the table holds no finer digits of a time
   */
  record Bound(
      TableName table,
      String server,
      Grain grain,
      PeriodLength period,
      @Omittable LayoutName layout,
      @Omittable PartitionSpec keys,
      @Omittable @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean microseconds)
      implements Standing {
    /** The value of {@code server} for the local Hive, whose port may change. */
    public static final String LOCAL = "local";

    public Bound {
      layout = Objects.requireNonNullElse(layout, LayoutName.DEFAULT);
      keys = Objects.requireNonNullElse(keys, PartitionSpec.of(grain));
    }
  }

  /** Records that the periods before this one are another job's, and must never be loaded. */
  record Since(PeriodId period) implements Standing {}

  /** Announces a change. It is written before the first statement that changes rows. */
  record Intent(RunStamp run, String attempt, List<PeriodChange> changes) implements OfRun {}

  /**
   * Completes an intent, after the table has shown the rows that the attempt meant to write.
   *
   * @param snapshot the id of the snapshot that has them, if the table has snapshots
   */
  record Commit(
      String attempt,
      Instant at,
      @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String snapshot)
      implements Entry {}

  /** Records periods whose rows were already in the table. */
  record Adoption(RunStamp run, List<PeriodChange> changes) implements OfRun {}

  /** Records that a file with this name and these bytes must never be loaded. */
  record Skip(RunStamp run, FileFingerprint file, String reason) implements OfRun {}

  /** Records that no hour waits for a sender, the subject, until it sends a period after this. */
  record SenderSkip(RunStamp run, String subject, PeriodId after) implements Standing, OfRun {}

  /**
   * Records that a load refused a period.
   *
   * @param files a digest of the names, sizes and times of the files that were waiting
   * @param doubted digests of the names of the landing files that {@code adopt} could not place,
   *     and that no load may take
   * @param rows null if the files were not read for their hours
   */
  record Refused(
      PeriodId processTime,
      String files,
      String reason,
      @Omittable List<String> doubted,
      @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable RefusedRows rows)
      implements Standing {
    public Refused {
      doubted = doubted == null ? List.of() : List.copyOf(doubted);
    }

    public Refused(PeriodId processTime, String files, String reason) {
      this(processTime, files, reason, List.of(), null);
    }

    @Override
    public String subject() {
      return processTime.digits();
    }

    public boolean doubts(String name) {
      return doubted.contains(Checksum.of(name));
    }

    /** Returns the later refusal, with this one's doubts unless it has its own. */
    public Refused followedBy(Refused later) {
      return later.doubted.isEmpty()
          ? new Refused(processTime, later.files, later.reason, doubted, later.rows)
          : later;
    }
  }

  /** Ends a refusal, because the file that caused it was skipped, restored or removed. */
  record Lifted(PeriodId processTime) implements Entry {}

  /** Records what reading some landing files has shown, so that the next run need not read them. */
  record Checksums(List<FileFingerprint> files) implements Entry {}

  /**
   * Records landing files that count as loaded, since other files of the period had their bytes.
   */
  record Copies(PeriodId processTime, List<FileFingerprint> files) implements Entry {}

  /** Lists all landing files that hold rows of the table, under a name that no load takes. */
  record Strays(List<Stray> files) implements Standing {

    /**
     * One such file, with the event hours of its rows.
     *
     * @param unread the period that its name suggests, if not all of the file could be read
     */
    public record Stray(
        FileFingerprint file,
        List<EventHour> hours,
        @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable PeriodId unread) {}
  }

  /** Lists all periods that are loaded in part, because a file of theirs was still pending. */
  record Pending(List<PeriodId> periods) implements Standing {}

  /** Records that {@code --force} has let this column be null in nearly every row. */
  record NullsAccepted(String column) implements Standing {
    @Override
    public String subject() {
      return column;
    }
  }

  /**
   * Records the masks and ignored fields that every row must obey from now on.
   *
   * @param run the run, if it took a rule off
   * @param unpurged the rules whose clear values the history of a rollup or a copy may still have
   */
  record Privacy(@Nullable RunStamp run, PrivacyRules rules, PrivacyRules unpurged)
      implements Standing, OfRun {}

  /** Records all the columns that loads have added to the table. */
  record Columns(AddedColumns added) implements Standing {}

  /** Records that {@code reprocess --all} has begun, so that it can go on where it stopped. */
  record SweepBegun(long afterRun) implements Standing {
    /** The entry that ends it. */
    public static final Entry END = new Finished("sweep");
  }

  /** The intent of a change that creates no version. A {@link Finished} entry completes it. */
  sealed interface MaintenanceIntent extends OfRun {
    @Override
    RunStamp run();

    /** Returns the kind of maintenance, as messages and {@link Finished} name it. */
    String kind();
  }

  /** Announces expiry. Data before these cut-offs counts as expired from now on. */
  record ExpiryIntent(RunStamp run, RetentionCutoffs floors) implements MaintenanceIntent {
    public static final String KIND = "expiry";

    @Override
    public String kind() {
      return KIND;
    }
  }

  /**
   * Announces that some partitions' files will be merged.
   *
   * @param copy the table that has the rows of the parts, with which Hive overwrites them. It is
   *     null if restate swaps the files itself.
   * @param times the {@link PartitionSpec times} of the partitions in which it does that
   */
  record CompactionIntent(
      RunStamp run, @Nullable TableName copy, List<Part> parts, @Omittable List<String> times)
      implements MaintenanceIntent {
    public static final String KIND = "compaction";

    /** One event hour, with the version of its period that it holds. */
    public record Part(PeriodId period, int version, EventHour hour, long rows) {}

    public CompactionIntent {
      times = Objects.requireNonNullElse(times, List.of());
    }

    public static CompactionIntent ofFiles(RunStamp run, List<String> times) {
      return new CompactionIntent(run, null, List.of(), times);
    }

    @Override
    public String kind() {
      return KIND;
    }
  }

  /**
   * Announces that the periods of the table {@code source} will be copied and adopted.
   *
   * @param catalog the kind and the server of the source's catalog, unless that is the table's own
   */
  record ImportIntent(
      RunStamp run,
      TableName source,
      @Omittable @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String catalog)
      implements MaintenanceIntent {
    public static final String KIND = "copy";

    @Override
    public String kind() {
      return KIND;
    }
  }

  /**
   * Announces that the records with these values are to be erased, now and whenever they arrive.
   */
  record ErasureIntent(RunStamp run, ErasedValues values) implements MaintenanceIntent {
    public static final String KIND = "erasure";

    @Override
    public String kind() {
      return KIND;
    }
  }

  /**
   * Completes every erasure so far, in the table and the state folder. The extensions follow.
   *
   * @param periods the periods of which some version had the values, or may have had them
   */
  record Erased(List<PeriodId> periods) implements Entry {}

  /** Completes the maintenance of this kind, or a rollback (see {@link OpenRollbacks}). */
  record Finished(String kind) implements Entry {}

  /**
   * Records that compaction has handled everything written up to run {@code through}, in the event
   * hours before {@code below}.
   *
   * @param run the compaction's own run, or null if it found nothing to do
   */
  record Compacted(@Nullable RunStamp run, long through, @Nullable EventHour below)
      implements OfRun {}

  /**
   * An entry that a {@link LedgerExtension} declares. A release that lacks the extension refuses
   * the ledger, and says to upgrade.
   */
  non-sealed interface OfExtension extends OfRun {
    @Override
    RunStamp run();

    /** Returns what {@code history} says that the run did. */
    String summary();

    /**
     * Returns whether the entry only records catching up with the table. If so, {@code history}
     * omits it from a run that changed the table.
     */
    default boolean followsTable() {
      return true;
    }

    /** Returns what the entry adds to a run in {@code history}. That run may be an earlier one. */
    default Optional<Annotation> annotation() {
      return Optional.empty();
    }
  }

  /**
   * A fact that an extension adds to a run in {@code history}. It has a field in JSON, and a line
   * in the text.
   */
  record Annotation(long run, String field, Object value, String line) {}
}
