package restate.ledger;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.List;
import java.util.stream.Stream;
import restate.model.EventHour;
import restate.model.Grain;

/**
 * The event hours that a refused period's files would change.
 *
 * @param inputs a digest of the files, and of the settings with which they were read, or empty if
 *     one of them could not be opened
 * @param exact false if some record's time could not be read
 */
public record RefusedRows(String inputs, List<EventHour> hours, boolean exact) {
  /** A list of refused hours that is this long stands for every hour between its ends. */
  public static final int MOST_HOURS = 1_000;

  /** Returns these rows together with those of other files that are still refused. */
  public RefusedRows plus(RefusedRows other) {
    List<EventHour> all =
        Stream.concat(hours.stream(), other.hours.stream()).distinct().sorted().toList();
    return new RefusedRows(inputs, all, exact && other.exact);
  }

  /** Returns the {@link Grain#index indexes} of the hours that such a list stands for. */
  public static RangeSet<Long> indexes(List<EventHour> hours, Grain grain) {
    RangeSet<Long> indexes = TreeRangeSet.create();
    for (EventHour hour : hours) {
      long index = grain.index(hour.start());
      indexes.add(Range.closedOpen(index, index + 1));
    }
    if (hours.size() >= MOST_HOURS) {
      indexes.add(indexes.span());
    }
    return indexes;
  }
}
