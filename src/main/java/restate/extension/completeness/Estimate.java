package restate.extension.completeness;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;
import restate.extension.RecentHour;
import restate.model.EventHour;

/**
 * The estimate for one event hour. Either all of {@code expected}, {@code low}, {@code high} and
 * {@code complete} are null, or none is.
 *
 * @param lag the lag that the hour has reached
 * @param complete {@code rows} divided by {@code expected}
 * @param unknown why there is no estimate
 * @param beforeFirstPeriod whether some of its rows may be in periods from before loading began
 * @param usual the usual final size of such an hour, or null without enough history
 * @param lowVolume whether it has far fewer rows than such an hour usually has by its lag
 */
record Estimate(
    EventHour eventHour,
    long lag,
    long rows,
    @Nullable Long expected,
    @Nullable Long low,
    @Nullable Long high,
    @Nullable Double complete,
    @Nullable Unknown unknown,
    boolean beforeFirstPeriod,
    @Nullable Long usual,
    boolean lowVolume) {

  /** Why an hour has no estimate. */
  enum Unknown {
    LONG_PERIODS("periods are longer than the grain"),
    GAP("a period with its rows is missing"),
    LITTLE_HISTORY("under a dozen hours can be fitted"),
    NO_ROWS("it has no rows"),
    TOO_EARLY("older hours had no rows at this lag");

    private final String phrase;

    Unknown(String phrase) {
      this.phrase = phrase;
    }

    String phrase() {
      return phrase;
    }
  }

  /** Returns the expected final count and its range. There must be an estimate. */
  ChainLadder.Forecast forecast() {
    return new ChainLadder.Forecast(
        requireNonNull(expected), requireNonNull(low), requireNonNull(high));
  }

  RecentHour toRecentHour() {
    return new RecentHour(eventHour, lag, rows, expected, complete, usual, lowVolume);
  }
}
