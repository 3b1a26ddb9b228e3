package restate.extension.metrics;

import com.google.common.net.HostAndPort;
import java.nio.file.Path;
import java.util.Optional;
import restate.config.Address;
import restate.config.YamlSection;

/**
 * The {@code metrics} section of the configuration.
 *
 * @param prometheus a file for the node exporter's textfile collector
 * @param prefix the prefix of the metric names in Graphite
 */
record MetricsSettings(
    Optional<Address> prometheus, Optional<HostAndPort> graphite, String prefix) {
  private static final int CARBON_PORT = 2003;

  static MetricsSettings read(YamlSection root, Path base) {
    YamlSection section = root.section("metrics").allowing("prometheus", "graphite", "prefix");
    return new MetricsSettings(
        section.value("prometheus", text -> file(Address.parse(text, base))),
        section.value("graphite", MetricsSettings::server),
        section.value("prefix", MetricsSettings::checkedPrefix).orElse("restate"));
  }

  boolean isOn() {
    return prometheus.isPresent() || graphite.isPresent();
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
