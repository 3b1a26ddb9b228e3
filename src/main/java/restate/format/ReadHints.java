package restate.format;

import com.google.common.collect.Range;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.model.Dialect;
import restate.model.EventTimeRange;
import restate.model.MaskKey;
import restate.model.PeriodId;
import restate.model.ReadSpec;

/**
 * What is known of a file before it is read, besides the settings.
 *
 * @param recorded the dialect with which the file was read before, which replaces all detection
 * @param maskKey the key for masked columns, if the environment has one
 * @param remnant present if the file was written again without some of its records
 */
public record ReadHints(
    Optional<Dialect> recorded,
    Rules rules,
    Optional<PeriodId> period,
    Optional<MaskKey> maskKey,
    Optional<Remnant> remnant) {

  public static final ReadHints NONE = fresh(Optional.empty());

  /**
   * What a file showed when it was whole, and the rest of it may not.
   *
   * @param gaps the numbers of the records that are gone, if the file's format cannot leave gaps
   */
  public record Remnant(List<Long> gaps, @Nullable Dialect dialect) {
    /** Returns where the record that had this number is now. */
    public long presentNumberOf(long delivered) {
      return delivered + Collections.binarySearch(gaps, delivered) + 1;
    }
  }

  /** Which rules apply to what is neither set nor recorded. */
  public enum Rules {
    STRICT,

    /** The same, less the checks that only a new file gets, for a file that was loaded before. */
    REPLAY,

    /**
     * The rules for a file that release 0.1.0 loaded, which must give the same rows again. That
     * release guessed encodings, and let a single value decide the date order or the decimal mark.
     */
    LEGACY
  }

  /** Returns the hints for reading a file with today's settings. */
  public static ReadHints fresh(Optional<PeriodId> period) {
    return new ReadHints(
        Optional.empty(), Rules.STRICT, period, Optional.empty(), Optional.empty());
  }

  /**
   * Returns the hints for reading a file as it was read before. Release 0.1.0 recorded no dialect.
   */
  public static ReadHints replay(@Nullable Dialect recorded, Optional<PeriodId> period) {
    return new ReadHints(
        Optional.ofNullable(recorded),
        recorded == null ? Rules.LEGACY : Rules.REPLAY,
        period,
        Optional.empty(),
        Optional.empty());
  }

  /** Returns true if the file has been loaded before, and must give the same rows again. */
  public boolean isReplay() {
    return rules != Rules.STRICT;
  }

  /** Returns true if release 0.1.0 loaded the file. */
  public boolean isLegacy() {
    return rules == Rules.LEGACY;
  }

  /** Returns true if nothing is left to detect, as also in a new file that the archive rewrote. */
  public boolean isDetected() {
    return recorded.isPresent() || isReplay();
  }

  public ReadHints withMaskKey(Optional<MaskKey> key) {
    return new ReadHints(recorded, rules, period, key, remnant);
  }

  public ReadHints withRemnant(Optional<Remnant> other) {
    return new ReadHints(recorded, rules, period, maskKey, other);
  }

  /** Returns the event times that the file may have. A file without a period may have any. */
  public Range<Instant> eventTimes(ReadSpec readSpec) {
    EventTimeRange range = readSpec.shaping().range();
    return range == null ? Range.all() : period.map(range::around).orElse(Range.all());
  }
}
