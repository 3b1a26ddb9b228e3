package restate.input;

import java.time.LocalDate;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.input.text.LegacyEncoding;
import restate.model.Dialect;
import restate.model.ProcessTime;

/**
 * What is known of a file before it is read, besides the settings.
 *
 * @param recorded how it was read before, which takes the place of all detection
 * @param periodDay when its period starts, if it has one
 */
public record ReadHints(Optional<Dialect> recorded, Rules rules, Optional<LocalDate> periodDay) {
  public static final ReadHints NONE =
      new ReadHints(Optional.empty(), Rules.STRICT, Optional.empty());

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
        period.map(known -> known.start().toLocalDate()));
  }

  /** For a file that is read as it was before. Release 0.1.0 recorded no dialect. */
  public static ReadHints replay(@Nullable Dialect recorded) {
    return new ReadHints(
        Optional.ofNullable(recorded),
        recorded == null ? Rules.LEGACY : Rules.STRICT,
        Optional.empty());
  }
}
