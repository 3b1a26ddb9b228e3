package restate.model;

import java.time.Duration;
import java.util.List;

/**
 * The {@code unique} setting.
 *
 * @param within how long before a period another may start and still make its records duplicates
 * @param emptyIsNull whether a key with an empty part is no key. It is false only in stored
 *     versions that counted such keys as equal, so that those replay to the same rows.
 */
public record UniqueKey(List<String> columns, Duration within, @Omittable boolean emptyIsNull) {
  public static final Duration DEFAULT_WINDOW = Duration.ofHours(6);

  /** Returns the rule for new versions. Any window but zero reaches the period before. */
  public static UniqueKey of(List<String> columns, Duration within, PeriodLength period) {
    Duration least = within.isZero() ? within : Duration.ofMinutes(period.minutes());
    return new UniqueKey(columns, within.compareTo(least) < 0 ? least : within, true);
  }
}
