package restate.extension.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.TestFiles;

/** The broker's own cleaner compacts these topics. */
@Tag("slow")
class CompactedTopicIT extends KafkaPipeline {
  private Instant time = Event.start(0);

  @BeforeEach
  void compactByKey() {
    alter("cleanup.policy", "compact");
    alter("min.cleanable.dirty.ratio", "0");
    alter("segment.ms", "60000");
    pipeline.configure(
        "columns: {event_time: timestamp, note: string}\nkafka: {servers: '"
            + broker.plain
            + "', topic: "
            + topic
            + "}");
  }

  @Test
  void tombstoneIsDropped() {
    put(producer, "a", "first");
    put(producer, "a", null);
    pipeline.ok("land");

    assertThat(pipeline.ok("load").each("periods", "dropped")).containsExactly("1");

    pipeline.ok("verify", "--deep");
    pipeline.ok("erase", "--column", "note", "--value", "first", "--reason", "asked");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void recordsThatAreCompactedAwayBetweenTwoRunsAreLost() {
    Stream.of("a", "a", "b").forEach(key -> put(producer, key, "before"));
    compactUntilGone(0);
    pipeline.ok("land");
    Stream.of("c", "d", "d").forEach(key -> put(producer, key, "after"));
    compactUntilGone(5);

    assertLandLoses(5);

    pipeline.ok("land");
    pipeline.ok("load");
    assertThat(waitFor(0).each("blocked_by", "reason")).contains("kafka");
    pipeline.ok("land", "--accept-loss", "--reason", "superseded");
    assertThat(waitFor(0).each("blocked_by", "reason")).doesNotContain("kafka");
  }

  @Test
  void emptyBatchThatTheCleanerKeepsIsNotTakenForAMarker() {
    time = Instant.now().minus(Duration.ofHours(1));
    put(producer, "a", "first");
    pipeline.ok("land");
    try (KafkaProducer<byte[], byte[]> passing = broker.producer(Map.of())) {
      put(passing, "b", "lost");
    }
    put(producer, "b", "kept");
    compactUntilGone(1);

    assertLandLoses(1);
  }

  @Test
  void markersAndAbortedRecordsAreNoLoss() {
    time = Instant.now().minus(Duration.ofHours(1));
    alter("min.compaction.lag.ms", "86400000");
    put(producer, "a", "first");
    pipeline.ok("land");
    try (KafkaProducer<byte[], byte[]> transactional =
        broker.producer(Map.of("transactional.id", topic))) {
      transactional.initTransactions();
      transactional.beginTransaction();
      put(transactional, "b", "aborted");
      put(transactional, "c", "aborted");
      transactional.abortTransaction();
      for (String key : List.of("d", "e")) {
        transactional.beginTransaction();
        put(transactional, key, "committed");
        transactional.commitTransaction();
      }
    }
    TestFiles.await(
        "the commit is seen",
        () -> pipeline.ok("land", "--dry-run").each("partitions", "to").contains("8"));

    assertThat(pipeline.ok("land").json().get("records").asInt()).isEqualTo(2);
  }

  private void assertLandLoses(long offset) {
    assertThat(pipeline.json("land").exits(3).says("compaction").json().get("lost"))
        .hasToString("[{\"partition\":0,\"first\":" + offset + ",\"last\":" + offset + "}]");
  }

  private void put(KafkaProducer<byte[], byte[]> by, String key, String note) {
    String json = "{\"event_time\":\"" + time + "\",\"note\":\"" + note + "\"}";
    byte[] value = note == null ? null : json.getBytes(UTF_8);
    TestFiles.unchecked(
        () ->
            by.send(new ProducerRecord<>(topic, 0, time.toEpochMilli(), key.getBytes(UTF_8), value))
                .get());
  }

  /** A later record starts a new segment, and so lets the cleaner have the last one. */
  private void compactUntilGone(long offset) {
    time = time.plus(Duration.ofMinutes(2));
    put(producer, time.toString(), "roll");
    TopicPartition partition = new TopicPartition(topic, 0);
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of("bootstrap.servers", broker.plain), bytes, bytes)) {
      consumer.assign(List.of(partition));
      TestFiles.await(
          "the cleaner has run",
          () -> {
            consumer.seek(partition, offset);
            List<Long> offsets = new ArrayList<>();
            consumer.poll(Duration.ofSeconds(1)).forEach(record -> offsets.add(record.offset()));
            return !offsets.isEmpty() && !offsets.contains(offset);
          });
    }
  }

  private void alter(String key, String value) {
    AlterConfigOp change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    admin(admin -> admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all());
  }
}
