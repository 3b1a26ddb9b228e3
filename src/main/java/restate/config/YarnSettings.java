package restate.config;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import restate.model.Durations;

/**
 * How jobs are run for {@code read-on: yarn}.
 *
 * @param javaHome where the cluster's machines have Java 17 or later, if that is not their default
 * @param timeout the longest that one job may take, including its wait in the queue
 * @param settings Hadoop settings for each job
 */
public record YarnSettings(
    Optional<String> queue,
    Optional<String> javaHome,
    Duration timeout,
    Map<String, String> settings) {
  private static final Duration USUAL_TIMEOUT = Duration.ofHours(4);
  private static final String SPLIT_SIZE = "mapreduce.input.fileinputformat.split.maxsize";
  private static final long USUAL_SPLIT_SIZE = 512L << 20;

  /** Returns empty if files are read on the client. */
  static Optional<YarnSettings> read(YamlSection root, Optional<String> flag) {
    YamlSection section =
        root.section("yarn").allowing("queue", "java-home", "timeout", "settings");
    YamlSection given = section.section("settings");
    Map<String, String> settings = given.asSettings();
    if (!settings.getOrDefault(SPLIT_SIZE, "1").matches("[1-9][0-9]{0,14}")) {
      throw given.error(SPLIT_SIZE, SPLIT_SIZE + " must be a number of bytes.");
    }
    YarnSettings yarn =
        new YarnSettings(
            section.text("queue"),
            section.text("java-home"),
            section.value("timeout", Durations::parseTimeout).orElse(USUAL_TIMEOUT),
            settings);
    List<String> places = List.of("client", "yarn");
    Optional<String> readOn =
        Configuration.choice(root, "read-on", flag, text -> YamlSection.choose(text, places));
    return readOn.equals(Optional.of("yarn")) ? Optional.of(yarn) : Optional.empty();
  }

  /** Returns how many bytes of input one task takes. */
  public long splitSize() {
    String given = settings.get(SPLIT_SIZE);
    return given == null ? USUAL_SPLIT_SIZE : Long.parseLong(given);
  }
}
