package restate.extension.kafka;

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
import java.util.TreeMap;
import restate.config.SourceSettings;
import restate.config.YamlSection;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Secrets;
import restate.model.Durations;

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

  private static final Duration USUAL_TIMEOUT = Duration.ofMinutes(1);

  static Optional<KafkaSettings> read(YamlSection root, Path base, SourceSettings source) {
    YamlSection section =
        root.section("kafka")
            .allowing(
                "servers",
                "topic",
                "schemas",
                "timeout",
                "properties",
                "properties-file",
                "registry");
    if (section.keys().isEmpty()) {
      return Optional.empty();
    }
    List<String> servers = section.list("servers", text -> text);
    Optional<String> topic = section.value("topic", KafkaSettings::topic);
    if (servers.isEmpty() || topic.isEmpty()) {
      throw root.error(
          "kafka",
          "kafka needs servers and a topic, such as: {servers: \"host:9092\", topic: events}");
    }
    if (source.filePattern().isPresent()
        || source.readyMarker().isPresent()
        || source.periodFromModified()) {
      throw root.error(
          "kafka",
          "land names its own files, and each appears whole. Take out source.file-pattern, source.period-from and source.ready-marker.");
    }
    if (root.section("source").has("records")) {
      throw root.error("kafka", "each Kafka record gives one row. Take out source.records.");
    }
    YamlSection given = section.section("properties");
    Map<String, String> properties = new TreeMap<>();
    for (String key : given.keys()) {
      String value = given.text(key).orElse("");
      if (!FIXED.getOrDefault(key, value).equals(value)) {
        throw given.error(
            key,
            key
                + " is always "
                + FIXED.get(key)
                + ", so that each record lands once. Take it out.");
      }
      Secrets.registerSetting(key, value);
      properties.put(key, value);
    }
    return Optional.of(
        new KafkaSettings(
            String.join(",", servers),
            topic.get(),
            section.value("timeout", Durations::parseTimeout).orElse(USUAL_TIMEOUT),
            section.value("properties-file", base::resolve),
            properties,
            section.value("registry", KafkaSettings::registry)));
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

  private static String topic(String text) {
    if (!text.matches("[a-zA-Z0-9._-]{1,249}")) {
      throw new IllegalArgumentException(
          "name one topic, in letters, digits, dots, dashes and underscores");
    }
    return text;
  }
}
