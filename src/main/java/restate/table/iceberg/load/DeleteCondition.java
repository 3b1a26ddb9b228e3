package restate.table.iceberg.load;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.iceberg.FileScanTask;
import restate.model.Column;
import restate.model.EventHour;
import restate.model.PartitionKeys;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.rows.convert.IsoTimes;
import restate.table.iceberg.core.FileCopier;
import restate.table.iceberg.scan.SnapshotReader;

/**
 * The rows that are to leave a table.
 *
 * @param candidates lists the files that may have any
 * @param periods chooses their process times, of which the empty one stands for none
 * @param before spares the rows from this event hour on, and those that have no event time
 */
record DeleteCondition(
    Function<SnapshotReader, List<FileScanTask>> candidates,
    Predicate<String> periods,
    Optional<EventHour> before) {
  static final DeleteCondition NO_ROWS =
      new DeleteCondition(reader -> List.of(), period -> false, Optional.empty());

  /** How many of a file's live rows are among them. */
  enum Share {
    NONE,
    SOME,
    ALL
  }

  static DeleteCondition ofPeriods(Set<String> periods, PeriodListing listing) {
    return new DeleteCondition(
        reader -> listing.files(reader, periods), periods::contains, Optional.empty());
  }

  /** Reads the file only if its metrics do not tell. */
  Share shareOf(SnapshotReader reader, FileScanTask task) {
    Optional<String> only = reader.bounds(task).period();
    if (only.isPresent() && (before.isEmpty() || !periods.test(only.get()))) {
      return periods.test(only.get()) ? Share.ALL : Share.NONE;
    }
    return before.isEmpty()
        ? share(reader.periodsIn(task), periods)
        : share(
            reader.count(task).keySet(),
            one ->
                periods.test(one.period())
                    && one.hour().filter(hour -> hour.compareTo(before.get()) < 0).isPresent());
  }

  /** Returns what chooses all other rows. */
  FileCopier.Selection others(RowShape shape) {
    return (columns, rows, kept) -> {
      List<String> names = Lists.transform(columns, Column::name);
      rows.forEachRun(
          names.indexOf(PartitionKeys.PROCESS_TIME),
          (period, run) -> {
            if (!periods.test(Strings.nullToEmpty(period))) {
              kept.accept(run);
            } else if (before.isPresent()) {
              keepFrom(before.get().start(), run, names.indexOf(shape.eventTime()), kept);
            }
          });
    };
  }

  private static void keepFrom(Instant start, RowBatch rows, int column, Consumer<RowBatch> kept) {
    int first = 0;
    for (int row = 0; row <= rows.size(); row++) {
      if (row == rows.size()
          || IsoTimes.ofEventTime(rows.value(row, column)).filter(start::isAfter).isPresent()) {
        if (row > first) {
          kept.accept(rows.slice(first, row - first));
        }
        first = row + 1;
      }
    }
  }

  private static <T> Share share(Set<T> parts, Predicate<T> isDeleted) {
    if (parts.stream().noneMatch(isDeleted)) {
      return Share.NONE;
    }
    return parts.stream().allMatch(isDeleted) ? Share.ALL : Share.SOME;
  }
}
