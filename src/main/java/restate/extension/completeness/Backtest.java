package restate.extension.completeness;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import restate.error.Pause;
import restate.extension.completeness.ChainLadder.Forecast;
import restate.extension.completeness.forecast.Nowcast;
import restate.ledger.PeriodSummary;
import restate.model.PeriodId;
import restate.model.PeriodRange;

/**
 * Measures how accurate the estimate would have been. At each cut-off the estimator sees only the
 * periods up to it, and its five newest hours are compared with the rows that they have today,
 * within the horizon.
 *
 * @param cutOffs how many periods gave an estimate
 * @param all the overall score, or null if no period gave an estimate
 */
record Backtest(
    int cutOffs,
    @Nullable PeriodId first,
    @Nullable PeriodId last,
    List<AtLag> lags,
    @Nullable Score all) {
  private static final int HOURS_SCORED = 5;
  private static final int MOST_CUT_OFFS = 1_000;
  private static final Backtest NONE = new Backtest(0, null, null, List.of(), null);

  /** The score of the estimates that were made at one lag. */
  record AtLag(long lag, Score score) {}

  /**
   * The accuracy of some estimates. Each error is a mean absolute error, relative to the final
   * count.
   *
   * @param rangeHeld the share of ranges that contained the final count; null if no hour had more
   *     rows expected or still to come
   * @param rangeScore the mean interval score, relative to the final count; lower is better
   */
  record Score(
      int hours,
      double error,
      double rawError,
      @Nullable Double rangeHeld,
      double rangeScore,
      Baseline chainLadder) {}

  /** The same figures for the plain chain ladder. */
  record Baseline(double error, @Nullable Double rangeHeld, double rangeScore) {}

  /** An estimate of an hour that had these rows so far, with the hour's final count. */
  private record Trial(long lag, long rows, Forecast own, Forecast plain, long truth) {
    double error(long guess) {
      return Math.abs(guess - truth) / (double) truth;
    }

    /** Returns the distance by which the range missed the final count. */
    long miss(Forecast range) {
      return Math.max(0, Math.max(range.low() - truth, truth - range.high()));
    }

    /** Returns the interval score of a 90% range. */
    double rangeScore(Forecast range) {
      return (range.high() - range.low() + 20.0 * miss(range)) / truth;
    }
  }

  /** Runs the backtest. The default cut-offs are the newest whose hours have had time to fill. */
  static Backtest of(Arrivals today, Optional<PeriodRange> range) {
    List<Completeness.Point> curve = Completeness.of(today).curve();
    List<PeriodId> cutOffs = curve.isEmpty() ? List.of() : cutOffs(today, curve, range);
    if (cutOffs.isEmpty()) {
      return NONE;
    }
    int newestLag = Completeness.firstLagWith(curve, 0.01);
    Triangle truth = Triangle.of(today, today.step(cutOffs.get(0)) - newestLag - HOURS_SCORED);
    List<Trial> trials = new ArrayList<>();
    NavigableSet<PeriodId> used = new TreeSet<>();
    long oldest = truth.hours().isEmpty() ? Long.MAX_VALUE : truth.hours().first();
    Estimator present = new Estimator(today, oldest, new Nowcast.Fits());
    Nowcast.Fits fits = new Nowcast.Fits();
    for (PeriodId cutOff : cutOffs) {
      Pause.checkInterrupted();
      Estimator then = new Estimator(today.through(cutOff), Long.MAX_VALUE, fits);
      for (int lag = newestLag; lag < newestLag + HOURS_SCORED && lag <= today.horizon(); lag++) {
        long hour = today.step(cutOff) - lag;
        Estimate guess = then.of(hour);
        // An hour with a later gap in its horizon has no final count to compare with.
        if (guess.expected() != null && present.whyUnknown(hour) != Estimate.Unknown.GAP) {
          used.add(cutOff);
          long rows = truth.rows(hour, today.horizon());
          trials.add(
              new Trial(lag, guess.rows(), guess.forecast(), then.plainForecast(hour), rows));
        }
      }
    }
    if (trials.isEmpty()) {
      return NONE;
    }
    List<AtLag> lags = new ArrayList<>();
    trials.stream()
        .collect(groupingBy(Trial::lag, TreeMap::new, toList()))
        .forEach((lag, some) -> lags.add(new AtLag(lag, score(some))));
    return new Backtest(used.size(), used.first(), used.last(), lags, score(trials));
  }

  private static List<PeriodId> cutOffs(
      Arrivals today, List<Completeness.Point> curve, Optional<PeriodRange> range) {
    long newest = today.step(today.newest());
    long history = newest - today.step(today.oldest());
    long latest =
        newest - Math.min(Math.max(Completeness.firstLagWith(curve, 0.999), 1), history / 3);
    Deque<PeriodId> found = new ArrayDeque<>();
    for (PeriodSummary summary : Lists.reverse(today.periods())) {
      PeriodId period = summary.processTime();
      long start = today.start(period);
      boolean endsItsStep = today.step(start + today.periodSeconds()) > today.step(start);
      if (endsItsStep
          && range.map(some -> some.contains(period)).orElse(today.step(start) <= latest)) {
        found.addFirst(period);
      }
      if (found.size() == MOST_CUT_OFFS) {
        break;
      }
    }
    return List.copyOf(found);
  }

  private static Score score(List<Trial> trials) {
    Baseline own = score(trials, Trial::own);
    return new Score(
        trials.size(),
        own.error(),
        mean(trials, trial -> trial.error(trial.rows())),
        own.rangeHeld(),
        own.rangeScore(),
        score(trials, Trial::plain));
  }

  private static Baseline score(List<Trial> trials, Function<Trial, Forecast> method) {
    List<Trial> open =
        trials.stream()
            .filter(trial -> Math.max(method.apply(trial).high(), trial.truth()) > trial.rows())
            .toList();
    return new Baseline(
        mean(trials, trial -> trial.error(method.apply(trial).expected())),
        open.isEmpty() ? null : mean(open, trial -> trial.miss(method.apply(trial)) == 0 ? 1 : 0),
        mean(trials, trial -> trial.rangeScore(method.apply(trial))));
  }

  private static double mean(List<Trial> trials, ToDoubleFunction<Trial> value) {
    return trials.stream().mapToDouble(value).average().orElseThrow();
  }
}
