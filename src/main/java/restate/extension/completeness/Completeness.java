package restate.extension.completeness;

import com.google.common.collect.Lists;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SortedSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import restate.error.Wording;
import restate.extension.MissingSender;
import restate.model.Durations;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.TableName;
import restate.storage.Location;

/**
 * The result of {@code restate completeness}.
 *
 * @param asOf the newest period that is taken into account
 * @param curve the arrival curve, which is empty while nothing can be estimated
 * @param hours the estimates of the recent event hours, oldest first
 * @param missingSenders the senders whose rows are awaited, largest first
 */
record Completeness(
    TableName table,
    Grain grain,
    @Nullable PeriodId asOf,
    @Nullable Instant watermark,
    long watermarkDelaySeconds,
    int horizon,
    List<Point> curve,
    @Nullable CutOff cutOff,
    List<Estimate> hours,
    List<MissingSender> missingSenders) {

  private static final double NEARLY_ALL = 0.99;
  private static final int FEWEST_LISTED = 48;

  /** The share of an hour's final count that has arrived by a lag. */
  record Point(int lag, double share) {}

  /**
   * The first lag by which the given share of the rows has arrived.
   *
   * @param shareAtWatermark the share that an hour has when the watermark passes it, judged by the
   *     newest hour that it has passed
   */
  record CutOff(double share, int lag, @Nullable Double shareAtWatermark) {}

  static Completeness of(Arrivals arrivals) {
    List<Point> curve = List.of();
    CutOff cutOff = null;
    List<Estimate> hours = List.of();
    if (!arrivals.isEmpty()) {
      Estimator estimator = new Estimator(arrivals);
      Triangle triangle = estimator.triangle().unshifted();
      Optional<ChainLadder> ladder = Estimator.fit(arrivals, triangle);
      hours = recent(arrivals, triangle).mapToObj(estimator::of).toList();
      if (ladder.isPresent()) {
        ArrivalCurve shares = ArrivalCurve.of(triangle, ladder.get());
        curve = curve(shares);
        Optional<Long> lagAtWatermark =
            arrivals.watermark().map(time -> triangle.age(arrivals.grain().index(time) - 1));
        cutOff =
            new CutOff(
                NEARLY_ALL,
                firstLagWith(curve, NEARLY_ALL),
                lagAtWatermark.map(shares::share).orElse(null));
      }
    }
    return new Completeness(
        arrivals.settings().name(),
        arrivals.grain(),
        arrivals.isEmpty() ? null : arrivals.newest(),
        arrivals.watermark().orElse(null),
        arrivals.settings().watermarkDelay().toSeconds(),
        arrivals.horizon(),
        curve,
        cutOff,
        hours,
        arrivals.missingSenders());
  }

  /** Returns the answer that this machine has kept, if nothing has changed since. */
  static Completeness cached(Location state, Arrivals arrivals) {
    return EstimateCache.get(state, arrivals, Completeness.class, () -> of(arrivals));
  }

  /** Returns those of so many newest hours that have low volume, newest first. */
  static List<EventHour> lowHours(Arrivals arrivals, int newest) {
    Estimator estimator = new Estimator(arrivals);
    Triangle triangle = estimator.triangle().unshifted();
    return Lists.reverse(recent(arrivals, triangle).boxed().toList()).stream()
        .limit(newest)
        .filter(estimator::isLow)
        .map(arrivals.grain()::hourAt)
        .toList();
  }

  /** Formats a share, rounded down to a tenth of a percent so that 100% means all rows. */
  static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", Math.floor(share * 1000 + 1e-9) / 10);
  }

  /**
   * Returns a few sentences that give the cut-off which the data supports, or say why none does.
   */
  List<String> advice() {
    if (asOf == null) {
      return List.of("No period has been loaded. To load some: restate load");
    }
    if (cutOff == null) {
      return List.of(
          hours.stream().anyMatch(hour -> hour.unknown() == Estimate.Unknown.LONG_PERIODS)
              ? "No estimate: periods are longer than the grain, so an hour's rows come in one lump."
              : "No estimate yet: it needs "
                  + Wording.count(ChainLadder.FEWEST_HOURS, "event " + grain)
                  + " whose periods were all loaded.");
    }
    List<String> sentences = new ArrayList<>();
    List<EventHour> low =
        hours.stream().filter(Estimate::lowVolume).map(Estimate::eventHour).toList();
    if (!low.isEmpty()) {
      sentences.add(
          "Far fewer rows than usual, as when a producer is down: "
              + Wording.some(Lists.reverse(low))
              + ".");
    }
    sentences.add(
        "99% has arrived after "
            + lagText(cutOff.lag())
            + "; your watermark.delay is "
            + Durations.format(Duration.ofSeconds(watermarkDelaySeconds))
                .replaceFirst("(?=[a-z])", " ")
            + ".");
    Double atWatermark = cutOff.shareAtWatermark();
    if (atWatermark != null) {
      sentences.add(
          "The watermark passes "
              + (grain == Grain.HOUR ? "an hour" : "a day")
              + " when about "
              + percent(atWatermark)
              + " of it has arrived.");
    }
    int last = curve.get(curve.size() - 1).lag();
    // If rows are still arriving where the curve ends, the real tail is longer than the curve.
    if (2 * cutOff.lag() > last) {
      sentences.add(
          "Rows later than "
              + lagText(last)
              + " are not counted: "
              + (last == horizon
                  ? "raise completeness.horizon to see them."
                  : "the history goes no further."));
    }
    return sentences;
  }

  /** Formats a lag with its unit, as in {@code 7 h} or {@code 7 d}. */
  String lagText(long lag) {
    return lag + (grain == Grain.HOUR ? " h" : " d");
  }

  static int firstLagWith(List<Point> curve, double share) {
    return curve.stream()
        .filter(point -> point.share() >= share - 1e-12)
        .findFirst()
        .orElseThrow()
        .lag();
  }

  private static List<Point> curve(ArrivalCurve shares) {
    return IntStream.rangeClosed(shares.ladder().firstLag(), shares.ladder().lastLag())
        .mapToObj(lag -> new Point(lag, lag == shares.ladder().lastLag() ? 1 : shares.share(lag)))
        .dropWhile(point -> point.share() == 0)
        .toList();
  }

  private static LongStream recent(Arrivals arrivals, Triangle triangle) {
    long now = arrivals.step(arrivals.newest());
    long oldest = now - Math.max(arrivals.horizon(), FEWEST_LISTED);
    long last = Math.max(now - triangle.firstLag(), arrivals.lastHour(arrivals.newest()));
    SortedSet<Long> withRows = triangle.hours().headSet(last, true);
    return withRows.isEmpty()
        ? LongStream.empty()
        : LongStream.rangeClosed(
            Math.max(oldest, withRows.first()), Math.max(now - 1, withRows.last()));
  }
}
