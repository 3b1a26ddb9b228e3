package restate.extension.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A site with a topic of its own, of three partitions. */
abstract class KafkaPipeline {
  static Broker broker;

  TestPipeline pipeline = TestPipeline.inMemory();
  final String topic = pipeline.table();
  final Map<Integer, List<Event>> table = new HashMap<>();
  KafkaProducer<byte[], byte[]> producer;

  @BeforeAll
  static void startBroker() {
    broker = new Broker(SharedHive.newFolder("kafka-"));
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @BeforeEach
  void createTopic() {
    broker.create(topic, 3);
    producer = broker.producer(Map.of());
    configure("", "");
  }

  @AfterEach
  void closeProducer() {
    producer.close();
  }

  /** Puts a site on Hive in place of the one in memory. */
  void useHive() {
    pipeline = TestPipeline.create();
    configure("", "");
  }

  void configure(String kafka, String more) {
    pipeline.configure(
        TestPipeline.COLUMNS
            + "kafka: {servers: '"
            + broker.plain
            + "', topic: "
            + topic
            + kafka
            + "}\n"
            + more);
  }

  CommandResult waitFor(int hour) {
    return pipeline.json("wait", "--event-time", Event.period(hour), "--timeout", "0s");
  }

  void send(KafkaProducer<byte[], byte[]> by, int partition, int index, List<Event> events) {
    for (Event event : events) {
      TestFiles.unchecked(
          () ->
              by.send(
                      new ProducerRecord<>(
                          topic,
                          partition,
                          Event.start(index).toEpochMilli() + 1_000,
                          null,
                          Event.tsv(List.of(event)).getBytes(UTF_8)))
                  .get());
    }
    table.merge(index, events, Event::both);
  }

  static void admin(Function<Admin, Future<?>> request) {
    try (Admin admin = broker.admin()) {
      TestFiles.unchecked(() -> request.apply(admin).get());
    }
  }
}
