package restate.extension.kafka;

import java.util.List;
import restate.model.ProcessTime;
import restate.report.RunReport;

/**
 * What {@code land} took from the topic, or would take.
 *
 * @param partitions those that had anything new, with the offsets from {@code from} up to {@code
 *     to}
 * @param lost what the topic had dropped before it could be landed
 */
record LandResult(
    String topic,
    long records,
    List<Part> partitions,
    List<File> files,
    List<KafkaOffsets.Offsets> lost)
    implements RunReport.Detail {
  /** Short of its end, a transaction is open or the run has failed. */
  record Part(int partition, long from, long to, long end) {}

  /** One landing file. */
  record File(
      String file, ProcessTime processTime, long records, List<KafkaOffsets.Offsets> offsets) {}
}
