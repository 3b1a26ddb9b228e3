package restate.extension.metrics;

import com.google.common.net.HostAndPort;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import restate.config.Address;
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

  /** Returns empty unless the section names somewhere to send metrics. */
  static Optional<MetricsSettings> read(YamlSection root, Path base) {
    YamlSection section = root.section("metrics").allowing("prometheus", "graphite", "prefix");
    Address file =
        section.value("prometheus", text -> file(Address.parse(text, base))).orElse(null);
    HostAndPort server = section.value("graphite", MetricsSettings::server).orElse(null);
    String prefix = section.value("prefix", MetricsSettings::checkedPrefix).orElse("restate");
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

  private static HostAndPort server(String text) {
    if (!text.matches("[\\w.-]+(:[0-9]+)?|\\[[0-9a-fA-F:]+](:[0-9]+)?")) {
      throw new IllegalArgumentException("write host or host:port");
    }
    return HostAndPort.fromString(text).withDefaultPort(CARBON_PORT);
  }

  private static String checkedPrefix(String text) {
    if (!text.matches("[\\w-]+(\\.[\\w-]+)*")) {
      throw new IllegalArgumentException(
          "use letters, digits, - and _, with dots between the parts");
    }
    return text;
  }
}
