package restate.extension.completeness;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import restate.error.Wording;
import restate.extension.completeness.forecast.Nowcast;

/**
 * What {@code wait} and the markers ask of an hour's estimate.
 *
 * @param complete the share that an hour must reach, which then takes the place of the watermark
 * @param trustsWatermark whether a delay was chosen, so that the watermark needs no estimate beside
 *     it
 * @param holdLowVolume whether an hour with far fewer rows than usual is held
 */
record HourRule(Optional<Double> complete, boolean trustsWatermark, boolean holdLowVolume) {
  /** The share that an hour must reach, besides the watermark, if nothing else was chosen. */
  static final double USUAL_SHARE = 0.95;

  private static final String WAY_OUT =
      " If no more rows will come, add --no-hold-low-volume, or set completeness.hold-low-volume: false.";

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

  /** Returns this rule with the flags of {@code wait} applied, where they were given. */
  HourRule with(Optional<Double> share, Optional<Boolean> holdLow) {
    return new HourRule(share.or(() -> complete), trustsWatermark, holdLow.orElse(holdLowVolume));
  }

  boolean usesWatermark() {
    return complete.isEmpty();
  }

  boolean needsEstimate() {
    return complete.isPresent() || !trustsWatermark || holdLowVolume;
  }

  /** Returns a blocker for each way in which each of these hours fails the rule, oldest first. */
  Stream<Blocker> judge(Arrivals arrivals, RangeSet<Long> hours) {
    if (!needsEstimate() || hours.isEmpty()) {
      return Stream.empty();
    }
    if (arrivals.isEmpty()) {
      String message = "No period has been loaded whole. To load some: restate load";
      return Stream.of(new Blocker(Blocker.NO_ESTIMATE, hours, null, message));
    }
    Estimator estimator = new Estimator(arrivals, hours.span().lowerEndpoint(), new Nowcast.Fits());
    return arrivals.hours(hours).flatMap(hour -> judge(estimator, arrivals.step(hour)).stream());
  }

  private List<Blocker> judge(Estimator estimator, long index) {
    Estimate hour = estimator.of(index);
    List<Blocker> blocks = new ArrayList<>();
    BiConsumer<String, String> block =
        (reason, message) ->
            blocks.add(new Blocker(reason, Range.closedOpen(index, index + 1), message));
    Estimate.Unknown unknown = hour.unknown();
    if (complete.isPresent() && unknown != null) {
      block.accept(
          Blocker.NO_ESTIMATE,
          "There is no estimate: "
              + unknown.phrase()
              + ". To go by the watermark, leave out --complete and completeness.complete.");
    } else if (complete.isPresent() || !trustsWatermark) {
      double share = estimator.shareArrived(index, hour);
      if (share < complete.orElse(USUAL_SHARE)) {
        block.accept(
            Blocker.INCOMPLETE,
            "It has "
                + Wording.count(hour.rows(), "row")
                + ", and is about "
                + Completeness.percent(share)
                + " complete. It passes at "
                + Completeness.percent(complete.orElse(USUAL_SHARE))
                + ", once later periods are loaded. To settle for less, set --complete or completeness.complete.");
      } else if (holdLowVolume && !hour.lowVolume()) {
        double lacking = estimator.shortfall(index);
        if (lacking > 0
            && share * hour.rows() / (hour.rows() + lacking) < complete.orElse(USUAL_SHARE)) {
          block.accept(
              Blocker.LOW_VOLUME,
              "The newest period brought it about "
                  + Wording.count(Math.round(lacking), "row")
                  + " fewer than usual, so an outage may have begun. The next period will show."
                  + WAY_OUT);
        }
      }
    }
    if (holdLowVolume && hour.lowVolume()) {
      block.accept(
          Blocker.LOW_VOLUME,
          "It has "
              + Wording.count(hour.rows(), "row")
              + ", and such an hour usually ends with "
              + Wording.number(requireNonNull(hour.usual()))
              + ". Its producer may be down."
              + WAY_OUT);
    }
    return blocks;
  }
}
