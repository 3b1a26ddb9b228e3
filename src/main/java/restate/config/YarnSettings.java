package restate.config;

import static restate.config.ValueType.TEXT;
import static restate.config.ValueType.oneOf;

import java.time.Duration;
import java.util.Map;
import java.util.Optional;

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

  private static final String SPLIT_SIZE = "mapreduce.input.fileinputformat.split.maxsize";
  private static final long USUAL_SPLIT_SIZE = 512L << 20;

  static final KeyGroup KEYS = new KeyGroup("YARN");

  static {
    KEYS.section("yarn", "How restate runs its jobs with `read-on: yarn`.");
  }

  private static final ValueKey<String> READ_ON =
      KEYS.value(
          "read-on",
          oneOf("client", "yarn"),
          "client",
          """
          Where files are read. Both give the same rows, so it may change between runs. With `yarn`,
          every machine of the cluster must reach landing, staging and the state folder.""");
  private static final ValueKey<String> QUEUE =
      KEYS.value("yarn.queue", TEXT, "The queue, if not the cluster's default.");
  private static final ValueKey<String> JAVA_HOME =
      KEYS.value(
          "yarn.java-home",
          TEXT,
          "Where the cluster's machines have Java 17 or later, if that is not their default.");
  private static final ValueKey<Duration> TIMEOUT =
      KEYS.value(
          "yarn.timeout",
          ValueType.TIMEOUT,
          "4h",
          "The longest that one job may take, including its wait in the queue.");
  private static final ValueKey<String> SETTINGS =
      KEYS.value(
          "yarn.settings.NAME",
          TEXT,
          """
          Hadoop settings for each job. A task has one core and 2,048 MB, unless you set
          `mapreduce.map.cpu.vcores` and `mapreduce.map.memory.mb`. It takes 512 MiB of input,
          unless you set `mapreduce.input.fileinputformat.split.maxsize` to a number of bytes.""");

  /** Returns empty if files are read on the client. */
  static Optional<YarnSettings> read(YamlSection root, Optional<String> flag) {
    Map<String, String> settings = SETTINGS.settings(root);
    if (!settings.getOrDefault(SPLIT_SIZE, "1").matches("[1-9][0-9]{0,14}")) {
      throw SETTINGS.parent(root).error(SPLIT_SIZE, SPLIT_SIZE + " must be a number of bytes.");
    }
    YarnSettings yarn =
        new YarnSettings(QUEUE.find(root), JAVA_HOME.find(root), TIMEOUT.get(root), settings);
    return READ_ON.get(root, flag).equals("yarn") ? Optional.of(yarn) : Optional.empty();
  }

  /** Returns how many bytes of input one task takes. */
  public long splitSize() {
    String given = settings.get(SPLIT_SIZE);
    return given == null ? USUAL_SPLIT_SIZE : Long.parseLong(given);
  }
}
