package restate.input;

import com.google.common.collect.Range;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.input.text.LegacyEncoding;
import restate.model.Dialect;
import restate.model.MaskKey;
import restate.model.ProcessTime;
import restate.model.ReadSpec;

/**
 * What is known of a file before it is read, besides the settings.
 *
 * @param recorded how it was read before, which takes the place of all detection
 * @param maskKey the key for masked columns, if the environment has one
 */
public record ReadHints(
    Optional<Dialect> recorded,
    Rules rules,
    Optional<ProcessTime> period,
    Optional<MaskKey> maskKey) {
  public static final ReadHints NONE = fresh(false, Optional.empty());

  /** Which rules apply to what is neither set nor recorded. */
  public enum Rules {
    STRICT,
    /** For a new file of a table that release 0.1.0 began: see {@link LegacyEncoding}. */
    LEGACY_ENCODING,
    /**
     * For a file that release 0.1.0 loaded, which must give the same rows again. Besides its
     * encodings, that release let a single value settle the date order or the decimal mark.
     */
    LEGACY
  }

  /** For a file that is read with today's settings. */
  public static ReadHints fresh(boolean legacyTable, Optional<ProcessTime> period) {
    return new ReadHints(
        Optional.empty(),
        legacyTable ? Rules.LEGACY_ENCODING : Rules.STRICT,
        period,
        Optional.empty());
  }

  /** For a file that is read as it was before. Release 0.1.0 recorded no dialect. */
  public static ReadHints replay(@Nullable Dialect recorded, Optional<ProcessTime> period) {
    return new ReadHints(
        Optional.ofNullable(recorded),
        recorded == null ? Rules.LEGACY : Rules.STRICT,
        period,
        Optional.empty());
  }

  public ReadHints withMaskKey(Optional<MaskKey> key) {
    return new ReadHints(recorded, rules, period, key);
  }

  /** Returns the event times that the file may have. A file without a period may have any. */
  public Range<Instant> eventTimes(ReadSpec readSpec) {
    return period
        .flatMap(
            known ->
                Optional.ofNullable(readSpec.shaping().range()).map(range -> range.around(known)))
        .orElse(Range.all());
  }
}
