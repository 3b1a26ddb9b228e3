package restate.ledger;

import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import restate.model.EventHour;
import restate.model.PeriodId;

/**
 * The retention cut-offs. Everything before a cut-off has expired, and null means that nothing has.
 * A cut-off never moves back.
 *
 * @param table the cut-off for rows, which expire by event hour
 * @param archive the cut-off for archived files, which expire by period, as rejects do
 */
public record RetentionCutoffs(
    @Nullable EventHour table, @Nullable PeriodId archive, @Nullable PeriodId rejects) {
  public static final RetentionCutoffs NONE = new RetentionCutoffs(null, null, null);

  public RetentionCutoffs raisedTo(RetentionCutoffs other) {
    return new RetentionCutoffs(
        later(table, other.table), later(archive, other.archive), later(rejects, other.rejects));
  }

  public boolean keeps(EventHour hour) {
    return table == null || hour.compareTo(table) >= 0;
  }

  public boolean keepsFilesOf(PeriodId period) {
    return archive == null || period.compareTo(archive) >= 0;
  }

  public boolean keepsRejectsOf(PeriodId period) {
    return rejects == null || period.compareTo(rejects) >= 0;
  }

  /** Returns the version's row count for each event hour that has not expired. */
  public SortedMap<EventHour, Long> kept(Version version) {
    return table == null ? version.hours() : version.hours().tailMap(table);
  }

  public long rows(Version version) {
    return kept(version).values().stream().mapToLong(Long::longValue).sum();
  }

  private static <T extends Comparable<T>> @Nullable T later(@Nullable T one, @Nullable T other) {
    return one == null || (other != null && other.compareTo(one) > 0) ? other : one;
  }
}
