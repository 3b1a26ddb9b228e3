package restate.rows.timeparts;

import com.google.common.math.LongMath;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import restate.rows.timeparts.DetachedPart.Verdict;

/**
 * Judges whether the numbers beside whole-second times are their fractions. Fractions cover their
 * range evenly and rise within a second, which durations, counts and codes do not.
 */
final class FractionValues {
  /** So many values show how they are spread. */
  private static final int MANY = 30;

  private static final int TELLING_PAIRS = 8;
  private static final int SECONDS_SAMPLED = 5;
  private static final int MOST_SAMPLED = 20_000;

  private final int digits;
  private final long range;
  private final LongSummaryStatistics values = new LongSummaryStatistics();
  private int others;
  private int high;
  private boolean padded;
  private String lastSecond = "";
  private long last;
  private int seconds;
  private int rises;
  private int falls;

  /** Starts on fractions of this many digits: 3 for milliseconds. */
  FractionValues(int digits) {
    this.digits = digits;
    this.range = LongMath.pow(10, digits);
  }

  /** Counts the value that a record has beside this time. */
  void add(String time, String text) {
    if (!JoinedTime.isFraction(text, digits)) {
      others++;
      return;
    }
    long value = Long.parseLong(text);
    values.accept(value);
    high += 2 * value >= range ? 1 : 0;
    padded |= text.length() == digits && text.startsWith("0");
    boolean sameSecond = time.equals(lastSecond);
    seconds += sameSecond ? 0 : 1;
    rises += sameSecond && value > last ? 1 : 0;
    falls += sameSecond && value < last ? 1 : 0;
    lastSecond = time;
    last = value;
  }

  /** Returns true while a busy feed has shown too few seconds to tell the spread. */
  boolean needsMoreRecords() {
    return isInRange() && seconds < SECONDS_SAMPLED && values.getCount() < MOST_SAMPLED;
  }

  /** Judges a field whose name plainly means a fraction, as {@code nanos} does. */
  Optional<Verdict> ofPlainName(boolean adjacent) {
    boolean few = values.getCount() < MANY;
    if (!isInRange() || !(isSpread() || (few && adjacent))) {
      return Optional.empty();
    }
    return Optional.of(
        isSpread() && (adjacent || !few || padded) ? Verdict.BELONGS : Verdict.DOUBTFUL);
  }

  /** Judges a field whose name may as well be a duration's, as {@code ms} is. */
  Optional<Verdict> ofVagueName(boolean adjacent) {
    if (!isInRange() || !isSpread() || isOutOfOrder()) {
      return Optional.empty();
    }
    return isProved() ? Optional.of(Verdict.BELONGS) : Verdict.DOUBTFUL.onlyIf(adjacent);
  }

  /** Judges digits of one width that follow a comma. A tenth of all fractions start with 0. */
  Optional<Verdict> ofCutDigits() {
    if (!isInRange() || !isSpread() || (!padded && values.getCount() >= 2 * MANY)) {
      return Optional.empty();
    }
    // Longer numbers with leading zeros are more often ids.
    return isProved() && (digits == 3 || risesWithinSeconds())
        ? Optional.of(Verdict.BELONGS)
        : Verdict.DOUBTFUL.onlyIf(digits == 3 && high > 0);
  }

  private boolean isInRange() {
    return values.getMax() > 0 && values.getCount() >= 50L * others;
  }

  private boolean isSpread() {
    long count = values.getCount();
    return count < MANY
        ? high > 0 || 4 * (values.getMax() - values.getMin()) >= range
        : 5 * Math.min(high, count - high) >= count;
  }

  private boolean isProved() {
    return risesWithinSeconds() || (padded && !isOutOfOrder());
  }

  private boolean risesWithinSeconds() {
    return seconds > 1 && rises >= TELLING_PAIRS && rises >= 20 * falls;
  }

  private boolean isOutOfOrder() {
    return falls >= TELLING_PAIRS && 3 * falls > rises;
  }
}
