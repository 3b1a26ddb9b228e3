package restate.extension.metrics;

import static restate.config.ValueType.ADDRESS;
import static restate.config.ValueType.matching;

import com.google.common.net.HostAndPort;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.config.Address;
import restate.config.KeyGroup;
import restate.config.ValueKey;
import restate.config.YamlSection;

/**
 * The {@code metrics} section of the configuration.
 *
 * @param prometheus a file for the node exporter's textfile collector
 * @param prefix the prefix of the metric names in Graphite
 */
record MetricsSettings(
    @Nullable Address prometheus, @Nullable HostAndPort graphite, String prefix) {
  private static final int CARBON_PORT = 2003;

  static final KeyGroup KEYS = new KeyGroup("Metrics");

  static {
    KEYS.section(
        "metrics",
        "Where each writing command reports its metrics. A failure to do so is only a warning.");
  }

  private static final ValueKey<Address> PROMETHEUS =
      KEYS.value(
          "metrics.prometheus",
          ADDRESS.map(MetricsSettings::file).called("a local path"),
          """
          A `*.prom` file for Prometheus's node exporter to collect. Tables may share one if they
          are loaded one after another, as those of a folder are.""");
  private static final ValueKey<HostAndPort> GRAPHITE =
      KEYS.value(
          "metrics.graphite",
          matching(
                  "`host` or `host:port`",
                  "[\\w.-]+(:[0-9]+)?|\\[[0-9a-fA-F:]+\\](:[0-9]+)?",
                  "write host or host:port")
              .map(text -> HostAndPort.fromString(text).withDefaultPort(CARBON_PORT)),
          "A Graphite server, whose port is " + CARBON_PORT + " unless you give one.");
  private static final ValueKey<String> PREFIX =
      KEYS.value(
          "metrics.prefix",
          matching(
              "names with dots between them",
              "[\\w-]+(\\.[\\w-]+)*",
              "use letters, digits, - and _, with dots between the parts"),
          "restate",
          "The start of each metric's name in Graphite.");

  /** Returns empty unless the section names somewhere to send metrics. */
  static Optional<MetricsSettings> read(YamlSection root) {
    Address file = PROMETHEUS.find(root).orElse(null);
    HostAndPort server = GRAPHITE.find(root).orElse(null);
    String prefix = PREFIX.get(root);
    return file == null && server == null
        ? Optional.empty()
        : Optional.of(new MetricsSettings(file, server, prefix));
  }

  private static Address file(Address address) {
    if (!address.isLocal() || address.path().equals("/")) {
      throw new IllegalArgumentException("name a file on this machine");
    }
    return address;
  }
}
