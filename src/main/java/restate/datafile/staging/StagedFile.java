package restate.datafile.staging;

import java.util.Map;

/**
 * One file of an attempt. In a file for an INSERT, every row carries the file's number.
 *
 * @param rows the rows of each partition, by its {@link PartitionSpec event key}
 */
public record StagedFile(int number, long size, Map<String, Long> rows) {
  /** Returns the event key of a file for the table, which has only one. */
  public String eventKey() {
    return rows.keySet().iterator().next();
  }

  public long rowCount() {
    return rows.values().stream().mapToLong(Long::longValue).sum();
  }
}
