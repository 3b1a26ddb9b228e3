package restate.datafile.staging;

import java.util.Map;
import restate.model.EventHour;

/**
 * One ORC file of an attempt. In a file for an INSERT, every row carries the file's number.
 *
 * @param rows the rows of each event hour
 */
public record StagedFile(int number, int eventHours, long size, Map<EventHour, Long> rows) {}
