package restate.extension.delta;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import restate.config.Address;
import restate.config.TableSettings;
import restate.config.YamlSection;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.Durations;

/**
 * The {@code delta} section of the configuration.
 *
 * @param keep how long a Delta version can still be read after it has been replaced
 */
record DeltaSettings(Address location, Duration keep) {
  private static final Duration USUAL_KEEP = Duration.ofDays(7);

  static Optional<DeltaSettings> read(YamlSection root, Path base, TableSettings table) {
    YamlSection section = root.section("delta").allowing("location", "keep");
    if (section.keys().isEmpty()) {
      return Optional.empty();
    }
    Address location =
        section
            .value("location", text -> Address.parse(text, base))
            .orElseThrow(
                () -> root.error("delta", "delta needs a location: a folder for the copy."));
    Duration keep = section.value("keep", Durations::parse).orElse(USUAL_KEEP);
    table.checkOutsideLanding(location);
    return Optional.of(new DeltaSettings(location, keep));
  }

  static Optional<DeltaSettings> of(TableSettings table) {
    return table.section(DeltaSettings.class);
  }

  @CanIgnoreReturnValue
  static DeltaSettings require(TableSettings table) {
    return of(table)
        .orElseThrow(
            () ->
                new Failure(
                    ErrorCode.CONFIG,
                    "There is no Delta copy. Put this in the configuration: delta: {location: FOLDER}"));
  }
}
