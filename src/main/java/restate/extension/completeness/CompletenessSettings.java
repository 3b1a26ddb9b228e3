package restate.extension.completeness;

import static restate.config.ValueType.ADDRESS;
import static restate.config.ValueType.BOOLEAN;
import static restate.config.ValueType.DURATION;

import java.time.Duration;
import java.util.Optional;
import restate.config.Address;
import restate.config.KeyGroup;
import restate.config.TableKeys;
import restate.config.TableSettings;
import restate.config.ValueKey;
import restate.config.ValueType;
import restate.config.YamlSection;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.model.Grain;

/**
 * The {@code completeness} section of the configuration.
 *
 * @param horizon the configured horizon, or empty for the grain's default
 */
record CompletenessSettings(Optional<Duration> horizon, Optional<Address> markers, HourRule rule) {
  private static final int LONGEST_HORIZON = 2_000;

  static final KeyGroup KEYS = new KeyGroup("Completeness");

  static {
    KEYS.section(
        "completeness",
        "When an event hour is complete enough to pass `wait` and to get its marker.");
  }

  private static final ValueKey<Duration> HORIZON =
      KEYS.value(
          "completeness.horizon",
          DURATION,
          """
          The greatest lag at which rows are still expected, up to 2,000 hours. By default it is
          `48h`, or `30d` with `grain: day`, and rows that come later count too if they are over 5%
          of the feed. Rows are loaded however late they are.""");
  private static final ValueKey<Address> MARKERS =
      KEYS.value(
          "completeness.markers",
          ADDRESS,
          """
          A folder for schedulers that wait for files. Each event hour that passes gets a file such
          as `2017011122/_SUCCESS` there, and loses it if it stops passing. A command that cannot
          write there exits 4.""");
  private static final ValueKey<Double> COMPLETE =
      KEYS.value(
          "completeness.complete",
          ValueType.of("a share such as `0.99` or `99%`", HourRule::parseShare),
          """
          An hour passes once its estimate reaches this share, whatever the watermark. An hour with
          no estimate then does not pass.""");
  private static final ValueKey<Boolean> HOLD_LOW_VOLUME =
      KEYS.value(
          "completeness.hold-low-volume",
          BOOLEAN,
          "true",
          "Whether to hold an hour that has far fewer rows than usual, as when its producer was down.");

  static CompletenessSettings of(TableSettings table) {
    return table.section(CompletenessSettings.class).orElseThrow();
  }

  static CompletenessSettings read(YamlSection root) {
    return new CompletenessSettings(
        HORIZON.find(root),
        MARKERS.find(root),
        new HourRule(
            COMPLETE.find(root), TableKeys.WATERMARK_DELAY.isSet(root), HOLD_LOW_VOLUME.get(root)));
  }

  static void checkHorizon(int horizon, Grain grain) {
    if (horizon < 1 || horizon > LONGEST_HORIZON) {
      throw new Failure(
          ErrorCode.CONFIG,
          "completeness.horizon must be from 1 to "
              + Wording.count(LONGEST_HORIZON, grain.toString())
              + ". Correct it, or leave it out.");
    }
  }

  /** Returns the greatest lag that counts towards an estimate. */
  int horizon(Grain grain) {
    return horizon
        .map(length -> (int) (length.toSeconds() / grain.seconds()))
        .orElse(grain == Grain.HOUR ? 48 : 30);
  }
}
