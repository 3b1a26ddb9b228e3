package restate.cli;

import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.config.Configuration;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.TableContext;
import restate.model.PeriodId;
import restate.model.PeriodLength;
import restate.model.PeriodRange;

/** Parses {@code --process-time}, whose format depends on the configured period length. */
public final class PeriodOption {
  public static final String FLAG = "--process-time";

  /** Limits a range, so that one mistyped digit cannot make a command iterate over centuries. */
  private static final long MOST_IN_RANGE = 1_000_000;

  private PeriodOption() {}

  public static PeriodRange range(TableContext table, String text) {
    PeriodLength length = table.settings().source().period();
    return Configuration.flag(
        FLAG,
        text,
        value -> {
          PeriodRange range = PeriodRange.parse(value, length);
          Duration span = Duration.between(range.first().start(), range.last().start());
          if (span.toMinutes() / length.minutes() >= MOST_IN_RANGE) {
            throw new IllegalArgumentException(
                "a range has at most " + Wording.count(MOST_IN_RANGE, "period"));
          }
          return range;
        });
  }

  public static Optional<PeriodRange> rangeIfGiven(TableContext table, @Nullable String text) {
    return Optional.ofNullable(text).map(value -> range(table, value));
  }

  static PeriodId one(TableContext table, String text) {
    PeriodRange range = range(table, text);
    if (!range.isSingle()) {
      throw new Failure(ErrorCode.USAGE, FLAG + " must be one period here, not a range.");
    }
    return range.first();
  }
}
