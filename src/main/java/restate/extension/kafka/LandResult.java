package restate.extension.kafka;

import java.util.List;
import restate.model.PeriodId;
import restate.report.RunReport;

/**
 * What {@code land} took from the topic, or would take.
 *
 * @param partitions the Kafka partitions that had new records, each read from {@code from} up to
 *     {@code to}
 * @param lost the offsets that the topic dropped before they could be landed
 */
record LandResult(
    String topic,
    long records,
    List<Part> partitions,
    List<File> files,
    List<KafkaOffsets.Offsets> lost)
    implements RunReport.Detail {
  /**
   * One Kafka partition's offsets.
   *
   * @param end where it ends now; {@code to} is less if a transaction is open or the run failed
   */
  record Part(int partition, long from, long to, long end) {}

  /** One landing file. */
  record File(String file, PeriodId processTime, long records, List<KafkaOffsets.Offsets> offsets) {
    static File of(KafkaOffsets.File file) {
      return new File(file.name(), file.period(), file.records(), file.offsets());
    }
  }
}
