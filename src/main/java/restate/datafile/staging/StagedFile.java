package restate.datafile.staging;

import java.util.Map;
import restate.model.EventHour;

/**
 * One file of an attempt. In a file for an INSERT, every row carries the file's number.
 *
 * @param rows the rows of each event hour
 */
public record StagedFile(int number, long size, Map<EventHour, Long> rows) {
  int eventHours() {
    return rows.size();
  }

  /** Returns the event hour of a file for the table, which has only one. */
  EventHour hour() {
    return rows.keySet().iterator().next();
  }
}
