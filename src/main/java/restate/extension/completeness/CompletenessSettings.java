package restate.extension.completeness;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import restate.config.Address;
import restate.config.YamlSection;
import restate.model.Durations;
import restate.model.Grain;

/**
 * The {@code watermark} and {@code completeness} sections.
 *
 * @param delay how far the watermark stays behind the newest event
 * @param horizon empty for the grain's usual one
 */
public record CompletenessSettings(
    Duration delay, Optional<Duration> horizon, Optional<Address> markers) {
  private static final Duration USUAL_DELAY = Duration.ofHours(2);

  public static CompletenessSettings read(YamlSection root, Path base) {
    YamlSection section = root.section("completeness").allowing("horizon", "markers");
    return new CompletenessSettings(
        root.section("watermark")
            .allowing("delay")
            .value("delay", Durations::parse)
            .orElse(USUAL_DELAY),
        section.value("horizon", Durations::parse),
        section.value("markers", text -> Address.parse(text, base)));
  }

  /** The greatest lag that counts. */
  public int horizon(Grain grain) {
    return horizon
        .map(length -> (int) (length.toSeconds() / grain.seconds()))
        .orElse(grain == Grain.HOUR ? 48 : 30);
  }
}
