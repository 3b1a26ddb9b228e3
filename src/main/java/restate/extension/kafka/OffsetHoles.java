package restate.extension.kafka;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import restate.extension.kafka.KafkaOffsets.Cursor;
import restate.extension.kafka.KafkaOffsets.Loss;
import restate.extension.kafka.KafkaOffsets.Offsets;

/**
 * The offsets that a read of a compacted topic has passed without a record. Transaction markers and
 * aborted records leave such holes too, but those are still in the log.
 */
final class OffsetHoles {
  /** Each look at a hole is a request, and a topic may have a marker after every record. */
  private static final int MOST_SAMPLES = 100;

  /** By default, a broker remembers a producer for a day after its last write. */
  private static final Duration PRODUCER_MEMORY = Duration.ofHours(23);

  /** The consumer gets one batch of the log at a time, even an aborted one, and never waits. */
  private static final Map<String, String> BATCH_BY_BATCH =
      Map.of(
          "isolation.level", "read_uncommitted",
          "max.partition.fetch.bytes", "1",
          "fetch.max.wait.ms", "0");

  private final Topic topic;
  private final Instant now;
  private final Map<Integer, Span> spans = new TreeMap<>();

  /** One Kafka partition's holes. Most holes of a single offset are markers. */
  private static final class Span {
    private final List<Offsets> wide = new ArrayList<>();
    private final List<Offsets> single = new ArrayList<>();
    private final Loss first;
    private Loss last;

    Span(Loss first) {
      this.first = first;
      this.last = first;
    }

    void add(Loss hole) {
      last = hole;
      List<Offsets> samples = hole.offsets().first() == hole.offsets().last() ? single : wide;
      if (samples.size() < MOST_SAMPLES) {
        samples.add(hole.offsets());
      }
    }

    Loss whole() {
      Offsets start = first.offsets();
      Offsets all = new Offsets(start.partition(), start.first(), last.offsets().last());
      return new Loss(all, first.after(), last.before());
    }
  }

  OffsetHoles(Topic topic, Instant now) {
    this.topic = topic;
    this.now = now;
  }

  /** Notes that the next thing after the cursor was at this offset and time. */
  void pass(Cursor cursor, long offset, Instant time) {
    if (offset > cursor.next() && topic.mayBeCompacted()) {
      Offsets offsets = new Offsets(cursor.partition(), cursor.next(), offset - 1);
      Loss hole = new Loss(offsets, cursor.reached(), time);
      spans.computeIfAbsent(cursor.partition(), any -> new Span(hole)).add(hole);
    }
  }

  /**
   * Asks the brokers about the holes since the last call. If compaction has made one of a Kafka
   * partition's, the loss reaches from its first hole to its last.
   */
  List<Loss> fetchLosses() {
    List<Loss> losses = spans.values().stream().filter(this::isLoss).map(Span::whole).toList();
    spans.clear();
    return losses;
  }

  private boolean isLoss(Span span) {
    TopicPartition partition = new TopicPartition(topic.name(), span.first.offsets().partition());
    Instant after = span.first.after();
    // The cleaner leaves each producer's last batch, though empty, and that looks like a marker.
    if (after != null
        && after.isAfter(now.minus(PRODUCER_MEMORY))
        && !topic.mayHaveTransactions(partition)) {
      return true;
    }
    return topic.withConsumer(
        BATCH_BY_BATCH,
        consumer -> {
          consumer.assign(List.of(partition));
          return Stream.concat(span.wide.stream(), span.single.stream())
              .anyMatch(hole -> !isInLog(consumer, partition, hole));
        });
  }

  private boolean isInLog(
      KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, Offsets hole) {
    consumer.seek(partition, hole.first());
    for (long next = hole.first(); next <= hole.last(); ) {
      // A marker is a batch of one offset, which the consumer passes without a record.
      next += Math.max(topic.advance(consumer, partition), 1);
      if (consumer.position(partition) != next) {
        return false;
      }
    }
    return true;
  }
}
