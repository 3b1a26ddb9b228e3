package restate.extension.completeness;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import restate.config.Address;
import restate.config.TableSettings;
import restate.config.YamlSection;
import restate.model.Durations;
import restate.model.Grain;

/**
 * The {@code completeness} section of the configuration.
 *
 * @param horizon the configured horizon, or empty for the grain's default
 */
record CompletenessSettings(Optional<Duration> horizon, Optional<Address> markers, HourRule rule) {
  static CompletenessSettings of(TableSettings table) {
    return table.section(CompletenessSettings.class).orElseThrow();
  }

  static CompletenessSettings read(YamlSection root, Path base) {
    YamlSection section =
        root.section("completeness").allowing("horizon", "markers", "complete", "hold-low-volume");
    return new CompletenessSettings(
        section.value("horizon", Durations::parse),
        section.value("markers", text -> Address.parse(text, base)),
        new HourRule(
            section.value("complete", HourRule::parseShare),
            root.section("watermark").has("delay"),
            section
                .oneOf("hold-low-volume", "true", "false")
                .map(Boolean::parseBoolean)
                .orElse(true)));
  }

  /** Returns the greatest lag that counts towards an estimate. */
  int horizon(Grain grain) {
    return horizon
        .map(length -> (int) (length.toSeconds() / grain.seconds()))
        .orElse(grain == Grain.HOUR ? 48 : 30);
  }
}
