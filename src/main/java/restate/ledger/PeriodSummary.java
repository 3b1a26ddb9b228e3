package restate.ledger;

import com.fasterxml.jackson.annotation.JsonIgnore;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;
import restate.model.PeriodId;

/**
 * The figures of a period's current version, which are known without reading its entries.
 *
 * @param rows the rows that are in the table; like {@code eventHours}, it excludes expired data
 * @param eventHours how many event hours it has rows in
 * @param newestEvent the greatest event time that is not after the period's end
 * @param settings the index of its settings in the {@link SettingsHistory}
 */
public record PeriodSummary(
    PeriodId processTime,
    long rows,
    long rejected,
    long dropped,
    long duplicates,
    int eventHours,
    int files,
    int version,
    long run,
    @Nullable Instant newestEvent,
    long expired,
    @JsonIgnore long oldestDigits,
    @JsonIgnore long newestDigits,
    @JsonIgnore int settings) {
  static final int BYTES = 9 * Long.BYTES + 5 * Integer.BYTES;
  private static final int NO_EVENT = -1;

  static PeriodSummary of(
      PeriodHistory.Committed committed, RetentionCutoffs cutoffs, SettingsHistory settings) {
    Version version = committed.version();
    SortedMap<EventHour, Long> kept = cutoffs.kept(version);
    return new PeriodSummary(
        version.processTime(),
        cutoffs.rows(version),
        version.rejected(),
        version.dropped(),
        version.duplicateCount(),
        kept.size(),
        version.files().size(),
        version.number(),
        committed.run().number(),
        version.newestEvent(),
        version.rows() - cutoffs.rows(version),
        kept.isEmpty() ? 0 : number(kept.firstKey()),
        kept.isEmpty() ? 0 : number(kept.lastKey()),
        settings.indexOf(version));
  }

  static PeriodSummary read(PeriodId period, ByteBuffer in) {
    return new PeriodSummary(
        period,
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getInt(),
        in.getInt(),
        in.getInt(),
        in.getLong(),
        instant(in.getLong(), in.getInt()),
        in.getLong(),
        in.getLong(),
        in.getLong(),
        in.getInt());
  }

  /** Returns the oldest event hour in which the table has rows of this period. */
  public @Nullable EventHour oldestEventHour() {
    return oldestDigits == 0 ? null : new EventHour(Long.toString(oldestDigits).substring(1));
  }

  /** Returns false if the table certainly has no rows of this period between these event hours. */
  public boolean mayHaveRows(EventHour first, EventHour last) {
    return oldestDigits <= number(last) && newestDigits >= number(first);
  }

  /** Returns true if it has files, and they give all its rows. */
  public boolean canBeReadAgain() {
    return settings != SettingsHistory.NO_SETTINGS;
  }

  /** Returns whether {@code reprocess --empty} has left the period without files. */
  public boolean isWithdrawn() {
    return files == 0 && rows == 0 && expired == 0;
  }

  void write(ByteBuffer out) {
    out.putLong(rows).putLong(rejected).putLong(dropped).putLong(duplicates);
    out.putInt(eventHours).putInt(files).putInt(version).putLong(run);
    out.putLong(newestEvent == null ? 0 : newestEvent.getEpochSecond());
    out.putInt(newestEvent == null ? NO_EVENT : newestEvent.get(ChronoField.NANO_OF_SECOND));
    out.putLong(expired).putLong(oldestDigits).putLong(newestDigits).putInt(settings);
  }

  /** An event hour is stored as a number with a leading 1, which is quick to read. */
  private static long number(EventHour hour) {
    return Long.parseLong("1" + hour);
  }

  private static @Nullable Instant instant(long seconds, int nanos) {
    return nanos == NO_EVENT ? null : Instant.ofEpochSecond(seconds, nanos);
  }
}
