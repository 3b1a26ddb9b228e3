package restate.extension.kafka;

import static restate.config.ValueType.LOCAL_PATH;
import static restate.config.ValueType.TEXT;

import com.google.common.collect.Maps;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import restate.config.Key;
import restate.config.KeyGroup;
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.config.ValueKey;
import restate.config.ValueType;
import restate.config.YamlSection;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;

/**
 * The {@code kafka} section of the configuration.
 *
 * @param registry the base URL of a schema registry with Confluent's REST interface
 * @param timeout how long {@code land} waits for a broker that sends nothing
 * @param properties the Kafka client properties, which override those in the properties file
 */
record KafkaSettings(
    String servers,
    String topic,
    Duration timeout,
    Optional<Path> propertiesFile,
    Map<String, String> properties,
    Optional<URI> registry) {
  /** These client properties ensure that each record lands once, so nothing overrides them. */
  private static final Map<String, String> FIXED =
      Map.ofEntries(
          Map.entry("enable.auto.commit", "false"),
          Map.entry("auto.offset.reset", "none"),
          Map.entry("isolation.level", "read_committed"),
          Map.entry("allow.auto.create.topics", "false"));

  static final KeyGroup KEYS = new KeyGroup("Kafka");
  private static final Key KAFKA =
      KEYS.section(
          "kafka",
          """
          The topic that `restate land` reads into landing files. It cannot go with
          `source.file-pattern`, `source.period-from`, `source.ready-marker` or
          `source.records`.""");
  private static final ValueKey<String> SERVERS =
      KEYS.value(
          "kafka.servers[]",
          ValueType.text("`host:port`"),
          "The bootstrap servers, which are required.");
  private static final ValueKey<String> TOPIC =
      KEYS.value(
          "kafka.topic",
          ValueType.matching(
              "a name",
              "[a-zA-Z0-9._-]{1,249}",
              "name one topic, in letters, digits, dots, dashes and underscores"),
          "The one topic to read, which is required. After a change, `land` needs `--start`.");
  private static final ValueKey<URI> REGISTRY =
      KEYS.value(
          "kafka.registry",
          ValueType.of("an HTTP or HTTPS URL", KafkaSettings::registry),
          """
          A schema registry with Confluent's REST interface, which only `land` asks. Its login is
          the property `basic.auth.user.info`, and HTTPS uses the JVM's trust store. End the URL
          with `/contexts/.NAME` unless exactly one context has the subject `TOPIC-value`. If an Avro
          schema is a union of records, a `string` column named `avro_type` gets the full name of each
          value's record.""");
  private static final ValueKey<String> PROPERTIES =
      KEYS.value(
          "kafka.properties.NAME",
          TEXT,
          """
          Properties of the Kafka clients, such as `security.protocol`. `enable.auto.commit`,
          `auto.offset.reset`, `isolation.level` and `allow.auto.create.topics` are fixed, so that
          each record lands once.""");
  private static final ValueKey<Path> PROPERTIES_FILE =
      KEYS.value(
          "kafka.properties-file",
          LOCAL_PATH,
          "A file of such properties, which keeps passwords out of the configuration. `kafka.properties` overrides it.");
  private static final ValueKey<Duration> TIMEOUT =
      KEYS.value(
          "kafka.timeout",
          ValueType.TIMEOUT,
          "1m",
          "How long `land` waits for brokers that send nothing.");

  static Optional<KafkaSettings> read(YamlSection root, TableSettings table) {
    if (KAFKA.section(root).keys().isEmpty()) {
      return Optional.empty();
    }
    SourceSettings source = table.source();
    List<String> servers = SERVERS.list(root);
    Optional<String> topic = TOPIC.find(root);
    if (servers.isEmpty() || topic.isEmpty()) {
      throw KAFKA.error(
          root,
          "kafka needs servers and a topic, such as: {servers: \"host:9092\", topic: events}");
    }
    if (source.filePattern().isPresent()
        || source.readyMarker().isPresent()
        || source.periodFromModified()) {
      throw KAFKA.error(
          root,
          "land names its own files, and each appears whole. Take out source.file-pattern, source.period-from and source.ready-marker.");
    }
    if (source.read().envelopeFields()) {
      throw KAFKA.error(root, "each Kafka record gives one row. Take out source.records.");
    }
    Map<String, String> properties = PROPERTIES.settings(root);
    for (Map.Entry<String, String> given : properties.entrySet()) {
      String key = given.getKey();
      if (!FIXED.getOrDefault(key, given.getValue()).equals(given.getValue())) {
        throw PROPERTIES
            .parent(root)
            .error(
                key,
                key
                    + " is always "
                    + FIXED.get(key)
                    + ", so that each record lands once. Take it out.");
      }
    }
    return Optional.of(
        new KafkaSettings(
            String.join(",", servers),
            topic.get(),
            TIMEOUT.get(root),
            PROPERTIES_FILE.find(root),
            properties,
            REGISTRY.find(root)));
  }

  /** Returns all properties of the Kafka clients. It reads the properties file. */
  Map<String, Object> readClientProperties() {
    Map<String, Object> all = new HashMap<>();
    all.put("client.id", "restate");
    all.put("enable.metrics.push", "false");
    all.put("max.poll.records", 10_000);
    all.put("default.api.timeout.ms", (int) timeout.toMillis());
    all.put("request.timeout.ms", Math.min((int) timeout.toMillis(), 30_000));
    propertiesFile.map(KafkaSettings::readProperties).ifPresent(all::putAll);
    all.putAll(properties);
    all.putAll(FIXED);
    all.put("bootstrap.servers", servers);
    return all;
  }

  private static Map<String, String> readProperties(Path file) {
    Properties given = new Properties();
    try (InputStream in = Files.newInputStream(file)) {
      given.load(in);
    } catch (IOException | IllegalArgumentException e) {
      throw new Failure(
          ErrorCode.CONFIG, "Cannot read kafka.properties-file: " + Failure.reason(e) + ".", e);
    }
    Map<String, String> read = Maps.fromProperties(given);
    read.forEach(Secrets::registerSetting);
    return read;
  }

  private static URI registry(String text) {
    URI url = URI.create(text.endsWith("/") ? text : text + "/");
    if (url.getHost() == null
        || !List.of("http", "https").contains(url.getScheme())
        || url.getUserInfo() != null) {
      throw new IllegalArgumentException(
          "use an http or https URL, and put user:password in the property basic.auth.user.info");
    }
    return url;
  }
}
