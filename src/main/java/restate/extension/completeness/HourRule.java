package restate.extension.completeness;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import restate.error.Wording;

/**
 * What {@code wait} and the markers can ask of an hour's estimate.
 *
 * @param complete the share that an hour must reach, which then takes the place of the watermark
 * @param holdLowVolume whether an hour with far fewer rows than usual is held
 */
record HourRule(Optional<Double> complete, boolean holdLowVolume) {
  static double parseShare(String text) {
    double share =
        text.matches("[0-9]*\\.?[0-9]+%?")
            ? new BigDecimal(text.replace("%", ""))
                .movePointLeft(text.endsWith("%") ? 2 : 0)
                .doubleValue()
            : 0;
    if (share <= 0 || share > 1) {
      throw new IllegalArgumentException("give a share above 0 and up to 1, such as 0.99 or 99%");
    }
    return share;
  }

  boolean needsEstimate() {
    return complete.isPresent() || holdLowVolume;
  }

  /** Returns the reasons, if any, why the hour does not pass. */
  List<WaitResult.Block> blocks(Estimate hour) {
    List<WaitResult.Block> blocks = new ArrayList<>();
    BiConsumer<String, String> block =
        (reason, message) ->
            blocks.add(new WaitResult.Block(reason, hour.eventHour(), null, message));
    Estimate.Unknown unknown = hour.unknown();
    if (complete.isPresent() && unknown != null) {
      block.accept(
          WaitResult.Reason.NO_ESTIMATE, "There is no estimate: " + unknown.phrase() + ".");
    } else if (complete.isPresent() && requireNonNull(hour.complete()) < complete.get()) {
      block.accept(
          WaitResult.Reason.INCOMPLETE,
          "It is "
              + Completeness.percent(hour.complete())
              + " complete, with "
              + Wording.count(hour.rows(), "row")
              + " of about "
              + Wording.number(requireNonNull(hour.expected()))
              + ".");
    }
    if (holdLowVolume && hour.lowVolume()) {
      block.accept(
          WaitResult.Reason.LOW_VOLUME,
          "It has "
              + Wording.count(hour.rows(), "row")
              + ", and such an hour usually ends with "
              + Wording.number(requireNonNull(hour.usual()))
              + ". Its producer may be down.");
    }
    return blocks;
  }
}
