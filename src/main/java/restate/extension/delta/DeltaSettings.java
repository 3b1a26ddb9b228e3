package restate.extension.delta;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import restate.config.Address;
import restate.config.YamlSection;
import restate.model.Durations;

/**
 * The {@code delta} section.
 *
 * @param keep how long a version that has been replaced can still be read
 */
public record DeltaSettings(Address location, Duration keep) {
  private static final Duration USUAL_KEEP = Duration.ofDays(7);

  public static Optional<DeltaSettings> read(YamlSection root, Path base) {
    YamlSection section = root.section("delta").allowing("location", "keep");
    return section.keys().isEmpty()
        ? Optional.empty()
        : Optional.of(
            new DeltaSettings(
                section
                    .value("location", text -> Address.parse(text, base))
                    .orElseThrow(
                        () ->
                            root.error("delta", "delta needs a location: a folder for the copy.")),
                section.value("keep", Durations::parse).orElse(USUAL_KEEP)));
  }
}
