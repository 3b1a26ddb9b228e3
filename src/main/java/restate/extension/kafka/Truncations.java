package restate.extension.kafka;

import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Finds the Kafka partitions that were cut back after they were landed, as by an unclean election.
 * Such a partition gives new records the offsets of landed ones.
 */
final class Truncations {
  private Truncations() {}

  /** Returns the first reused offset of each partition that has one. */
  static Map<Integer, Long> find(Topic topic, Collection<KafkaOffsets.Cursor> cursors) {
    Map<TopicPartition, OffsetAndMetadata> landed = new HashMap<>();
    for (KafkaOffsets.Cursor cursor : cursors) {
      KafkaOffsets.Landmark last = cursor.landmark();
      Topic.Extent extent = topic.partitions().get(cursor.partition());
      if (last != null
          && extent != null
          && extent.first() <= last.offset()
          && cursor.next() <= extent.end()) {
        landed.put(
            new TopicPartition(topic.name(), cursor.partition()),
            new OffsetAndMetadata(last.offset() + 1, Optional.of(last.epoch()), ""));
      }
    }
    return landed.isEmpty()
        ? Map.of()
        : topic.withConsumer(Map.of(), consumer -> validate(consumer, landed));
  }

  private static Map<Integer, Long> validate(
      KafkaConsumer<byte[], byte[]> consumer, Map<TopicPartition, OffsetAndMetadata> landed) {
    consumer.assign(landed.keySet());
    // The consumer validates a position only once it knows the partition's leader.
    consumer.endOffsets(landed.keySet());
    landed.forEach(consumer::seek);
    Map<Integer, Long> reused = new TreeMap<>();
    while (true) {
      try {
        landed.keySet().forEach(consumer::position);
        return reused;
      } catch (LogTruncationException e) {
        e.divergentOffsets()
            .forEach((partition, from) -> reused.put(partition.partition(), from.offset()));
        e.offsetOutOfRangePartitions().forEach(consumer::seek);
      }
    }
  }
}
