package restate.table;

import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.function.Function;
import restate.model.EventHour;
import restate.model.Partition;
import restate.model.RowShape;
import restate.model.RowSink;

/**
 * Looks into an existing table that may be another job's. It needs no ledger, does not need to know
 * what the table's keys mean, and changes nothing.
 */
public interface TableSurvey {
  StoredTable description();

  List<Partition> partitions();

  /** Returns the process times that the rows have. The empty one stands for rows that have none. */
  SortedSet<String> processTimes();

  /** Counts these partitions' rows by the hour in this column, but for those that have no time. */
  Map<Partition, Map<EventHour, Long>> countByHour(Collection<Partition> partitions, String column);

  /**
   * Passes on the rows whose event time is in the same second as one of these.
   *
   * @param shape the table's, with any of its columns that are not nested
   * @param sinks gives the sink for the rows of a process time
   */
  void readAt(RowShape shape, Collection<Instant> times, Function<String, RowSink> sinks);
}
