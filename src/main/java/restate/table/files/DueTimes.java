package restate.table.files;

import static java.util.stream.Collectors.toCollection;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.model.EventHour;
import restate.model.PartitionSpec;
import restate.model.PeriodId;
import restate.model.RowShape;

/**
 * Tells from the ledger where a compaction has to look, in a table whose periods share partitions.
 * Its answers are {@link PartitionSpec partition times}.
 *
 * @param below the first event hour that the watermark has not passed
 */
public record DueTimes(Ledger ledger, RowShape shape, @Nullable EventHour below) {
  /** Returns the times in which any version of these periods has rows that have not expired. */
  public SortedSet<String> writtenBy(Collection<PeriodId> periods) {
    return periods.stream()
        .flatMap(period -> ledger.period(period).versions().stream())
        .flatMap(made -> ledger.cutoffs().kept(made.version()).keySet().stream())
        .map(shape.keys()::timeOf)
        .collect(toCollection(TreeSet::new));
  }

  /**
   * Returns those of the written times that the watermark has passed, and all that it has passed
   * since the last compaction.
   */
  public SortedSet<String> passed(Set<String> written) {
    SortedSet<String> times = new TreeSet<>(written);
    Entry.Compacted last = ledger.maintenance().compacted();
    if (last != null && below != null && shape.keys().precision() > 0) {
      times.addAll(between(Objects.requireNonNullElse(last.below(), firstHour()), below));
    }
    times.removeIf(time -> !isPassed(time));
    return times;
  }

  /** A partition with no time key never closes, so it is always due. */
  public boolean isPassed(String time) {
    return time.isEmpty() || (below != null && time.compareTo(shape.keys().timeOf(below)) < 0);
  }

  private Set<String> between(EventHour from, EventHour to) {
    PartitionSpec keys = shape.keys();
    if (keys.timeOf(from).compareTo(keys.timeOf(to)) >= 0) {
      return Set.of();
    }
    EventHour first = keys.roundDown(from, shape.grain());
    List<PeriodId> periods =
        ledger.summaries().stream()
            .filter(period -> period.mayHaveRows(first, to))
            .map(PeriodSummary::processTime)
            .toList();
    return writtenBy(periods).tailSet(keys.timeOf(from));
  }

  private EventHour firstHour() {
    return shape.grain().hourAt(0);
  }
}
