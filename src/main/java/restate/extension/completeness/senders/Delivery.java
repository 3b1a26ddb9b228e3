package restate.extension.completeness.senders;

import java.util.List;
import java.util.Map;
import restate.model.PeriodId;

/**
 * What came in one period.
 *
 * @param step the event hour in which the period starts
 * @param phase how many seconds into that hour it starts
 * @param rowsByHour its rows, by the step of their event hour
 */
public record Delivery(
    PeriodId period, long step, int phase, List<File> files, Map<Long, Long> rowsByHour) {

  /** A file that was sent. One without records does not count as a sign of its sender. */
  public record File(String path, long records) {}

  long records() {
    return files.stream().mapToLong(File::records).sum();
  }

  long rows() {
    return rowsByHour.values().stream().mapToLong(Long::longValue).sum();
  }
}
