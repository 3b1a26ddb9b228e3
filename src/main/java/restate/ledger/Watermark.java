package restate.ledger;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/**
 * Computes the watermark: the event time before which rows are assumed to have arrived. It depends
 * only on the contents of the periods.
 */
public final class Watermark {
  private Watermark() {}

  /** Returns the watermark after these periods, or empty if none has a row that advances it. */
  public static Optional<Instant> after(List<PeriodSummary> periods, Duration delay) {
    return periods.stream()
        .map(PeriodSummary::newestEvent)
        .filter(Objects::nonNull)
        .max(Comparator.naturalOrder())
        .map(newest -> newest.minus(delay));
  }
}
