package restate.extension.kafka;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.common.IsolationLevel.READ_UNCOMMITTED;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.slf4j.LoggerFactory;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Durations;

/** Reads one topic through Kafka's clients. Every error is thrown as a {@link Failure}. */
final class Topic implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);

  private final KafkaSettings settings;
  private final Map<String, Object> properties;
  private final Admin admin;
  private final String id;
  private final boolean mayBeCompacted;
  private final Map<Integer, Extent> partitions = new TreeMap<>();

  /**
   * The offsets of one Kafka partition when the topic was opened.
   *
   * @param readable where the first transaction that is still open starts, or else the end
   */
  record Extent(long first, long readable, long end) {}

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

  /** Connects, and fetches the topic's id and the offsets of all its partitions. */
  Topic(KafkaSettings settings) {
    this.settings = settings;
    this.properties = settings.readClientProperties();
    this.admin = call(() -> Admin.create(properties));
    try {
      Map<String, TopicDescription> found =
          call(() -> admin.describeTopics(List.of(name())).allTopicNames().get());
      TopicDescription topic = requireNonNull(found.get(name()));
      this.id = topic.topicId().toString();
      this.mayBeCompacted = fetchCleanupPolicy().orElse("compact").contains("compact");
      fetchExtents(topic.partitions().stream().map(partition -> partition.partition()).toList());
    } catch (Failure e) {
      close();
      throw e;
    }
  }

  String name() {
    return settings.topic();
  }

  String id() {
    return id;
  }

  /** Returns false if the brokers have said that they do not compact the topic. */
  boolean mayBeCompacted() {
    return mayBeCompacted;
  }

  /** Returns false if the brokers say that no producer that they remember has used transactions. */
  boolean mayHaveTransactions(TopicPartition partition) {
    return ask(() -> admin.describeProducers(List.of(partition)).partitionResult(partition).get())
        .map(
            state ->
                state.activeProducers().stream()
                    .anyMatch(producer -> producer.coordinatorEpoch().isPresent()))
        .orElse(true);
  }

  Map<Integer, Extent> partitions() {
    return partitions;
  }

  /** Returns a client property, from the configuration or from its properties file. */
  Optional<String> property(String name) {
    return Optional.ofNullable(properties.get(name)).map(String::valueOf);
  }

  /** Returns each Kafka partition's first readable offset at or after this time. */
  Map<Integer, Long> offsetsAt(Instant time) {
    OffsetSpec after = OffsetSpec.forTimestamp(Math.max(time.toEpochMilli(), 0));
    Map<Integer, Long> found = offsets(partitions.keySet(), after, READ_COMMITTED);
    found.replaceAll(
        (partition, offset) ->
            offset < 0 ? readable(partition) : Math.min(offset, readable(partition)));
    return found;
  }

  /**
   * Reads each of these partitions from the given offset, as far as it was readable. It gives up
   * when nothing has come for the timeout.
   */
  void read(Map<Integer, Long> from, Sink sink) {
    Map<TopicPartition, Long> positions = new HashMap<>();
    from.forEach((partition, next) -> positions.put(new TopicPartition(name(), partition), next));
    withConsumer(
        Map.of(),
        consumer -> {
          consumer.assign(positions.keySet());
          positions.forEach(consumer::seek);
          while (!positions.isEmpty()) {
            awaitProgress(positions.keySet(), () -> poll(consumer, positions, sink));
          }
          return this;
        });
  }

  /** Polls until the consumer has advanced in a partition, and returns the number of records. */
  int advance(KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition) {
    long from = consumer.position(partition);
    int[] records = {0};
    awaitProgress(
        List.of(partition),
        () -> {
          records[0] = consumer.poll(POLL).count();
          return consumer.position(partition) != from;
        });
    return records[0];
  }

  /** Returns the offset up to which a Kafka partition may be read. */
  long readable(int partition) {
    return requireNonNull(partitions.get(partition)).readable();
  }

  /** Does the work with a consumer of its own, which has these properties too. */
  @CanIgnoreReturnValue
  <T> T withConsumer(Map<String, String> more, Function<KafkaConsumer<byte[], byte[]>, T> work) {
    Map<String, Object> all = new HashMap<>(properties);
    all.putAll(more);
    ByteArrayDeserializer bytes = new ByteArrayDeserializer();
    KafkaConsumer<byte[], byte[]> consumer = call(() -> new KafkaConsumer<>(all, bytes, bytes));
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

  private void awaitProgress(Collection<TopicPartition> awaited, BooleanSupplier advances) {
    long start = System.nanoTime();
    while (!advances.getAsBoolean()) {
      if (System.nanoTime() - start > settings.timeout().toNanos()) {
        throw new Failure(
            ErrorCode.KAFKA_FAILED,
            "Kafka gave nothing for "
                + Durations.format(settings.timeout())
                + " from "
                + Wording.some(awaited)
                + ".\nNo record is lost. Check the brokers, and land again.");
      }
    }
  }

  /** Returns true if any Kafka partition advanced. Removes finished ones from the positions. */
  private boolean poll(
      KafkaConsumer<byte[], byte[]> consumer, Map<TopicPartition, Long> positions, Sink sink) {
    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
      if (record.offset() < readable(record.partition())) {
        sink.record(record);
      }
    }
    boolean moved = false;
    for (TopicPartition partition : List.copyOf(positions.keySet())) {
      long end = readable(partition.partition());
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

  private Optional<String> fetchCleanupPolicy() {
    ConfigResource topic = new ConfigResource(ConfigResource.Type.TOPIC, name());
    return ask(() -> admin.describeConfigs(List.of(topic)).all().get())
        .map(configs -> configs.get(topic))
        .map(config -> config.get(TopicConfig.CLEANUP_POLICY_CONFIG))
        .map(ConfigEntry::value);
  }

  private void fetchExtents(List<Integer> numbers) {
    Map<Integer, Long> firsts = offsets(numbers, OffsetSpec.earliest(), READ_UNCOMMITTED);
    // The end is fetched first, so it is past the readable offset only if a transaction is open.
    Map<Integer, Long> ends = offsets(numbers, OffsetSpec.latest(), READ_UNCOMMITTED);
    Map<Integer, Long> readables = offsets(numbers, OffsetSpec.latest(), READ_COMMITTED);
    for (int partition : numbers) {
      long readable = requireNonNull(readables.get(partition));
      long end = Math.max(readable, requireNonNull(ends.get(partition)));
      partitions.put(partition, new Extent(requireNonNull(firsts.get(partition)), readable, end));
    }
  }

  private Map<Integer, Long> offsets(
      Collection<Integer> numbers, OffsetSpec which, IsolationLevel isolation) {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    numbers.forEach(partition -> asked.put(new TopicPartition(name(), partition), which));
    Map<Integer, Long> offsets = new HashMap<>();
    call(() -> admin.listOffsets(asked, new ListOffsetsOptions(isolation)).all().get())
        .forEach((partition, found) -> offsets.put(partition.partition(), found.offset()));
    return offsets;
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

  /** Returns empty if the user may not ask this, or the brokers cannot answer it. */
  private <T> Optional<T> ask(Call<T> question) {
    try {
      return Optional.ofNullable(call(question));
    } catch (Failure e) {
      if (hasCause(e, AuthorizationException.class, UnsupportedVersionException.class)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private Failure failure(Exception thrown) {
    ErrorCode code = ErrorCode.KAFKA_FAILED;
    String advice =
        "Check that the brokers are up, and kafka.servers and kafka.properties, security.protocol above all.";
    if (hasCause(thrown, UnknownTopicOrPartitionException.class)) {
      code = ErrorCode.CONFIG;
      advice = "Check kafka.topic.";
    } else if (hasCause(thrown, AuthenticationException.class, AuthorizationException.class)) {
      advice =
          "Check the credentials and the trust store in kafka.properties, and the right to describe and read the topic.";
    } else if (hasCause(thrown, OffsetOutOfRangeException.class)) {
      advice =
          "The topic has dropped records while they were being read. The next land says which.";
    } else if (hasCause(thrown, ConfigException.class, IllegalArgumentException.class)) {
      code = ErrorCode.CONFIG;
    }
    String reason = Wording.printable(settings.servers() + ": " + Failure.reason(thrown));
    return new Failure(
        code, "Cannot read the topic " + name() + " at " + reason + "\n" + advice, thrown);
  }

  private static boolean hasCause(Exception thrown, Class<?>... types) {
    return Throwables.getCausalChain(thrown).stream()
        .anyMatch(cause -> Stream.of(types).anyMatch(type -> type.isInstance(cause)));
  }

  private static void quietly(Runnable closing) {
    try {
      closing.run();
    } catch (KafkaException e) {
      LoggerFactory.getLogger(Topic.class).debug("A client did not close cleanly", e);
    }
  }
}
