package restate.extension.delta;

import static restate.config.ValueType.ADDRESS;
import static restate.config.ValueType.DURATION;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.Optional;
import restate.config.Address;
import restate.config.Key;
import restate.config.KeyGroup;
import restate.config.TableSettings;
import restate.config.ValueKey;
import restate.config.YamlSection;
import restate.error.ErrorCode;
import restate.error.Failure;

/**
 * The {@code delta} section of the configuration.
 *
 * @param keep how long a Delta version can still be read after it has been replaced
 */
record DeltaSettings(Address location, Duration keep) {
  static final KeyGroup KEYS = new KeyGroup("The Delta copy");
  private static final Key DELTA =
      KEYS.section(
          "delta",
          """
          A Delta Lake table that every writing command keeps equal to the table. The table cannot
          have a `timestamp with local time zone`, a column that is named like one of the copy's
          partition keys, or a column with a space or one of `,;{}()=` in its name.""");
  private static final ValueKey<Address> LOCATION =
      KEYS.value(
          "delta.location",
          ADDRESS,
          "The copy's folder, which is required. It must be outside landing, and restate must be its only writer. Widening a column, or adding a field to a struct, rewrites the whole copy.");
  private static final ValueKey<Duration> KEEP =
      KEYS.value(
          "delta.keep",
          DURATION,
          "7d",
          "How long a replaced Delta version stays readable, before `expire` deletes its files.");

  static Optional<DeltaSettings> read(YamlSection root, TableSettings table) {
    if (DELTA.section(root).keys().isEmpty()) {
      return Optional.empty();
    }
    Address location =
        LOCATION
            .find(root)
            .orElseThrow(() -> DELTA.error(root, "delta needs a location: a folder for the copy."));
    table.checkOutsideLanding(location, DELTA.name(), LOCATION.name());
    return Optional.of(new DeltaSettings(location, KEEP.get(root)));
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
