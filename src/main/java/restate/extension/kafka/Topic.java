package restate.extension.kafka;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import com.google.common.base.Throwables;
import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;
import restate.error.Wording;
import restate.model.Durations;

/** Reads one topic through Kafka's clients. Every error is thrown as a {@link Failure}. */
final class Topic implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);

  private final KafkaSettings settings;
  private final Map<String, Object> properties;
  private final Admin admin;

  /**
   * The offsets of one Kafka partition when the topic was surveyed.
   *
   * @param readable where the first transaction that is still open starts, or else the end
   */
  record Extent(long first, long readable, long end) {}

  /** The topic's id and the offsets of all its partitions. */
  record Metadata(String id, Map<Integer, Extent> partitions) {}

  /** Receives each Kafka partition's records in order. */
  interface Sink {
    void record(ConsumerRecord<byte[], byte[]> record);

    /**
     * Reports that no more records will come from before this offset. Transaction markers and
     * aborted records leave holes in the offsets.
     */
    void passed(int partition, long offset);
  }

  private interface Call<T> {
    T run() throws ExecutionException, InterruptedException;
  }

  Topic(KafkaSettings settings) {
    this.settings = settings;
    this.properties = properties(settings);
    this.admin = call(() -> Admin.create(properties));
  }

  /** Returns a client property, from the configuration or from its properties file. */
  Optional<String> property(String name) {
    return Optional.ofNullable(properties.get(name)).map(String::valueOf);
  }

  Metadata survey() {
    TopicDescription topic =
        call(
            () ->
                requireNonNull(
                    admin
                        .describeTopics(List.of(settings.topic()))
                        .allTopicNames()
                        .get()
                        .get(settings.topic())));
    List<Integer> partitions =
        topic.partitions().stream().map(partition -> partition.partition()).toList();
    Map<Integer, Long> first =
        offsets(partitions, OffsetSpec.earliest(), IsolationLevel.READ_UNCOMMITTED);
    // The end is fetched first, so it is past the readable offset only if a transaction is open.
    Map<Integer, Long> end =
        offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
    Map<Integer, Long> readable =
        offsets(partitions, OffsetSpec.latest(), IsolationLevel.READ_COMMITTED);
    Map<Integer, Extent> extents = new TreeMap<>();
    readable.forEach(
        (partition, offset) ->
            extents.put(
                partition,
                new Extent(
                    requireNonNull(first.get(partition)),
                    offset,
                    Math.max(offset, requireNonNull(end.get(partition))))));
    return new Metadata(topic.topicId().toString(), extents);
  }

  /** Returns each Kafka partition's first offset at or after this time, or -1 if it has none. */
  Map<Integer, Long> offsetsAt(Collection<Integer> partitions, Instant time) {
    return offsets(
        partitions,
        OffsetSpec.forTimestamp(Math.max(time.toEpochMilli(), 0)),
        IsolationLevel.READ_COMMITTED);
  }

  /** Reads these offsets of each partition. It gives up when nothing has come for the timeout. */
  void read(Map<Integer, Range<Long>> wanted, Sink sink) {
    withConsumer(
        consumer -> {
          Map<TopicPartition, Long> positions = new HashMap<>();
          wanted.forEach(
              (partition, offsets) ->
                  positions.put(
                      new TopicPartition(settings.topic(), partition), offsets.lowerEndpoint()));
          consumer.assign(positions.keySet());
          positions.forEach(consumer::seek);
          long lastProgress = System.nanoTime();
          while (!positions.isEmpty()) {
            if (poll(consumer, positions, wanted, sink)) {
              lastProgress = System.nanoTime();
            } else if (System.nanoTime() - lastProgress > settings.timeout().toNanos()) {
              throw new Failure(
                  ErrorCode.KAFKA_FAILED,
                  "Kafka gave nothing for "
                      + Durations.format(settings.timeout())
                      + " from "
                      + Wording.some(positions.keySet())
                      + ".\nWhat was read has landed. Check the brokers, and land again.");
            }
          }
          return this;
        });
  }

  /** Does the work with a consumer of its own. */
  @CanIgnoreReturnValue
  <T> T withConsumer(Function<KafkaConsumer<byte[], byte[]>, T> work) {
    KafkaConsumer<byte[], byte[]> consumer =
        call(
            () ->
                new KafkaConsumer<>(
                    properties, new ByteArrayDeserializer(), new ByteArrayDeserializer()));
    try {
      return call(() -> work.apply(consumer));
    } finally {
      quietly(() -> consumer.close(CloseOptions.timeout(Duration.ZERO)));
    }
  }

  @Override
  public void close() {
    quietly(() -> admin.close(Duration.ZERO));
  }

  /** Returns true if any Kafka partition advanced. Removes finished ones from the positions. */
  private static boolean poll(
      KafkaConsumer<byte[], byte[]> consumer,
      Map<TopicPartition, Long> positions,
      Map<Integer, Range<Long>> wanted,
      Sink sink) {
    ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (requireNonNull(wanted.get(record.partition())).contains(record.offset())) {
        sink.record(record);
      }
    }
    boolean moved = false;
    for (TopicPartition partition : List.copyOf(positions.keySet())) {
      long end = requireNonNull(wanted.get(partition.partition())).upperEndpoint();
      long position = Math.min(consumer.position(partition), end);
      moved |= !Objects.equals(positions.put(partition, position), position);
      sink.passed(partition.partition(), position);
      if (position == end) {
        consumer.pause(List.of(partition));
        positions.remove(partition);
      }
    }
    return moved;
  }

  private Map<Integer, Long> offsets(
      Collection<Integer> partitions, OffsetSpec which, IsolationLevel isolation) {
    Map<TopicPartition, OffsetSpec> asked =
        partitions.stream()
            .collect(
                toMap(partition -> new TopicPartition(settings.topic(), partition), any -> which));
    return call(() -> admin.listOffsets(asked, new ListOffsetsOptions(isolation)).all().get())
        .entrySet()
        .stream()
        .collect(toMap(found -> found.getKey().partition(), found -> found.getValue().offset()));
  }

  private static Map<String, Object> properties(KafkaSettings settings) {
    int timeout = (int) settings.timeout().toMillis();
    Map<String, Object> all =
        new HashMap<>(
            Map.of(
                "client.id",
                "restate",
                "enable.metrics.push",
                "false",
                "max.poll.records",
                10_000,
                "default.api.timeout.ms",
                timeout,
                "request.timeout.ms",
                Math.min(timeout, 30_000)));
    settings
        .propertiesFile()
        .ifPresent(
            file -> {
              Properties given = new Properties();
              try (InputStream in = Files.newInputStream(file)) {
                given.load(in);
              } catch (IOException | IllegalArgumentException e) {
                throw new Failure(
                    ErrorCode.CONFIG,
                    "Cannot read kafka.properties-file: " + Failure.reason(e) + ".",
                    e);
              }
              Maps.fromProperties(given).forEach(Secrets::registerSetting);
              all.putAll(Maps.fromProperties(given));
            });
    all.putAll(settings.properties());
    all.putAll(KafkaSettings.FIXED);
    all.put("bootstrap.servers", settings.servers());
    return all;
  }

  @CanIgnoreReturnValue
  private <T> T call(Call<T> work) {
    try {
      return work.run();
    } catch (InterruptedException e) {
      throw Failure.interrupted(e);
    } catch (ExecutionException | KafkaException e) {
      throw failure(e);
    }
  }

  private Failure failure(Exception thrown) {
    List<Throwable> causes = Throwables.getCausalChain(thrown);
    String reason =
        "Cannot read the topic "
            + settings.topic()
            + " at "
            + Wording.printable(settings.servers() + ": " + Failure.reason(thrown))
            + "\n";
    if (causes.stream().anyMatch(cause -> cause instanceof UnknownTopicOrPartitionException)) {
      return new Failure(ErrorCode.CONFIG, reason + "Check kafka.topic.", thrown);
    }
    if (causes.stream()
        .anyMatch(
            cause ->
                cause instanceof AuthenticationException
                    || cause instanceof AuthorizationException)) {
      return new Failure(
          ErrorCode.KAFKA_FAILED,
          reason
              + "Check the credentials and the trust store in kafka.properties, and the right to describe and read the topic.",
          thrown);
    }
    if (causes.stream().anyMatch(cause -> cause instanceof OffsetOutOfRangeException)) {
      return new Failure(
          ErrorCode.KAFKA_FAILED,
          reason
              + "The topic has dropped records while they were being read. The next land says which.",
          thrown);
    }
    boolean unusable =
        causes.stream()
            .anyMatch(
                cause ->
                    cause instanceof ConfigException || cause instanceof IllegalArgumentException);
    return new Failure(
        unusable ? ErrorCode.CONFIG : ErrorCode.KAFKA_FAILED,
        reason
            + "Check that the brokers are up, and kafka.servers and kafka.properties, security.protocol above all.",
        thrown);
  }

  private static void quietly(Runnable closing) {
    try {
      closing.run();
    } catch (KafkaException e) {
      LoggerFactory.getLogger(Topic.class).debug("A client did not close cleanly", e);
    }
  }
}
