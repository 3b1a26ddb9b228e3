package restate.read.partition;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.RowShape;

/**
 * What reading a period must know of the table, here or in a task.
 *
 * @param end the end of the period
 * @param cutoff the retention cut-off, if there is one
 * @param mostRejects the number of new rejects past which the period is sure to be refused
 */
public record ReadRules(
    PeriodId period,
    Instant end,
    RowShape shape,
    int maxEventHours,
    @Nullable EventHour cutoff,
    long mostRejects) {
  public ReadRules inShape(RowShape other) {
    return new ReadRules(period, end, other, maxEventHours, cutoff, mostRejects);
  }
}
