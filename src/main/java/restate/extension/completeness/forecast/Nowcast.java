package restate.extension.completeness.forecast;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.LongStream;
import restate.storage.Workers;

/**
 * Forecasts how many rows the newest hours will still get. It replays its candidates at earlier
 * cut-offs, and compares them with what has arrived since. Those errors give each candidate its
 * weight, and the errors of the blend give most of the range.
 */
public final class Nowcast {
  /** How many earlier cut-offs are replayed. */
  public static final int REPLAYS = 56;

  /** Errors fade with this half-life, in cut-offs. */
  private static final double HALF_LIFE = REPLAYS / 4.0;

  /** The share of past errors that the range covers. */
  private static final double COVERED = 0.9;

  /** How many standard deviations on each side cover that share of a normal distribution. */
  private static final double DEVIATIONS = 1.645;

  /** The hours of one cut-off err together, so they count as only this many observations. */
  private static final double OBSERVATIONS_PER_REPLAY = 3;

  /**
   * With a dozen replays, an hour's error informs the range of hours whose age is within about this
   * factor, as a logarithm.
   */
  private static final double NEARBY_AGES = 0.5;

  /** Less of a forecast than this has fallen due too recently to be judged. */
  private static final double LEAST_DUE = 0.05;

  private final CountGrid grid;
  private final Candidates present;
  private final List<Trial> trials = new ArrayList<>();
  private final double[] weights;
  private final double nearbyAges;
  private final Supplier<List<Miss>> misses = Suppliers.memoize(this::misses);

  /** The rows that are still to come, with their 90% range. */
  public record ToCome(double expected, double low, double high) {}

  /** The fits of one feed by their cut-off, which nowcasts at nearby cut-offs can share. */
  public static final class Fits {
    private final NavigableMap<Long, Candidates> byCutOff = new TreeMap<>();
    private int columns;
  }

  /**
   * One earlier forecast for one hour.
   *
   * @param columns how many of the hour's columns it is judged on
   * @param due the share of its rows to come that should have arrived by now
   * @param came the rows that have arrived since
   */
  private record Trial(
      Candidates then, int age, int columns, double rows, double due, double came, double weight) {}

  private record Miss(int age, double size, double weight) {}

  public Nowcast(CountGrid grid, Fits fits) {
    this.grid = grid;
    fits.byCutOff
        .headMap(fits.columns == grid.columns() ? grid.now() - REPLAYS : Long.MAX_VALUE)
        .clear();
    fits.columns = grid.columns();
    long begun =
        LongStream.rangeClosed(grid.firstHour(), grid.now())
            .filter(hour -> grid.total(hour, grid.seen(hour, grid.now())) > 0)
            .findFirst()
            .orElse(grid.now());
    List<Long> cutOffs =
        LongStream.rangeClosed(
                Math.min(Math.max(begun + 2, grid.now() - REPLAYS), grid.now()), grid.now())
            .boxed()
            .toList();
    List<Long> missing =
        cutOffs.stream().filter(cutOff -> !fits.byCutOff.containsKey(cutOff)).toList();
    Iterator<Candidates> fitted =
        Workers.map(missing, cutOff -> new Candidates(grid, cutOff)).iterator();
    missing.forEach(cutOff -> fits.byCutOff.put(cutOff, fitted.next()));
    this.present = requireNonNull(fits.byCutOff.get(grid.now()));
    for (long cutOff : cutOffs.subList(0, cutOffs.size() - 1)) {
      // A fit on a shorter history is a poorer guide to today's.
      double weight =
          Math.pow(0.5, (grid.now() - cutOff) / HALF_LIFE)
              * Math.min(cutOff - begun, REPLAYS)
              / Math.min(grid.now() - begun, REPLAYS);
      replay(cutOff, requireNonNull(fits.byCutOff.get(cutOff)), weight);
    }
    this.weights = weigh();
    // The best width of a kernel falls with the fifth root of the sample.
    this.nearbyAges = NEARBY_AGES * Math.pow(12.0 / cutOffs.size(), 0.2);
  }

  /**
   * Returns the share of an hour's rows that has arrived with each column, over all kinds of hour.
   */
  public static double[] arrivalCurve(CountGrid grid) {
    return new WeightedLadder(new Window(grid, grid.now()), grid.rhythm().halfLife(), true)
        .arrived();
  }

  /** Returns empty for an hour that has a column which was not loaded, or has all its columns. */
  public Optional<ToCome> of(long hour) {
    int age = Ints.saturatedCast(grid.now() - hour);
    if (age < 0 || age >= grid.columns() - 1 || grid.seen(hour, grid.now()) != age + 1) {
      return Optional.empty();
    }
    double expected = present.toCome(weights, age);
    double size = grid.total(hour, age + 1) + expected;
    double unit = scale(size) * present.doubt(age, present.knownColumns());
    double reach =
        expected < 1e-6
            ? 0
            : Math.hypot(usualMiss(age) * unit, DEVIATIONS * present.disagreement(weights, age));
    double low = Math.pow(Math.max(Math.sqrt(expected) - reach, 0), 2);
    double above = Math.pow(Math.sqrt(expected) + reach, 2) - expected;
    double unseen = DEVIATIONS * size * present.unseenShare();
    return Optional.of(new ToCome(expected, low, expected + Math.hypot(above, unseen)));
  }

  /** Returns the size that covers most of the blend's errors for hours of about this age. */
  private double usualMiss(int age) {
    double[] nearness = new double[grid.columns()];
    for (int other = 0; other < nearness.length; other++) {
      double distance = Math.log((other + 1.0) / (age + 1)) / nearbyAges;
      nearness[other] = Math.abs(distance) < 4 ? Math.exp(-distance * distance / 2) : 0;
    }
    WeightedValues nearby = new WeightedValues();
    for (Miss miss : misses.get()) {
      nearby.add(miss.size(), miss.weight() * nearness[miss.age()]);
    }
    return nearby.quantile(COVERED);
  }

  /** A forecast is judged only on the lags that its fit had seen. */
  private void replay(long cutOff, Candidates then, double weight) {
    for (int age = 0; age + 1 < then.knownColumns(); age++) {
      long hour = cutOff - age;
      int columns = Math.min(grid.seen(hour, grid.now()), then.knownColumns());
      double rows = grid.total(hour, Math.min(age + 1, columns));
      if (columns > age + 1 && rows > 0) {
        trials.add(
            new Trial(
                then,
                age,
                columns,
                rows,
                then.dueBy(age, columns - 1),
                grid.total(hour, columns) - rows,
                weight));
      }
    }
  }

  /**
   * Weighs each candidate by the likelihood of its relative errors under a Laplace distribution.
   */
  private double[] weigh() {
    double[] losses = new double[present.count()];
    double replays = 0;
    Candidates last = null;
    for (Trial trial : trials) {
      double weight = trial.weight() / (trial.rows() + trial.came());
      for (int candidate = 0; candidate < losses.length; candidate++) {
        losses[candidate] +=
            weight
                * Math.abs(
                    trial.due() * trial.then().toCome(candidate, trial.age()) - trial.came());
      }
      replays += trial.then().equals(last) ? 0 : trial.weight() * trial.due();
      last = trial.then();
    }
    double least = DoubleStream.of(losses).min().orElseThrow();
    double power = OBSERVATIONS_PER_REPLAY * replays;
    double[] likelihoods =
        DoubleStream.of(losses)
            .map(loss -> Math.pow((least + 1e-9) / (loss + 1e-9), power))
            .toArray();
    double sum = DoubleStream.of(likelihoods).sum();
    return DoubleStream.of(likelihoods).map(likelihood -> likelihood / sum).toArray();
  }

  /**
   * Measures the blend's errors between square roots, which makes counts of all sizes comparable. A
   * forecast of which only a part is due has its error scaled up to the whole. That scales up the
   * chance in it too, so it counts for much less.
   */
  private List<Miss> misses() {
    List<Miss> found = new ArrayList<>();
    for (Trial trial : trials) {
      double expected = trial.then().toCome(weights, trial.age());
      if (trial.due() > LEAST_DUE && expected > 1e-6) {
        double error = Math.abs(Math.sqrt(trial.came()) - Math.sqrt(trial.due() * expected));
        double unit =
            scale(trial.rows() + expected) * trial.then().doubt(trial.age(), trial.columns());
        found.add(
            new Miss(
                trial.age(),
                error / Math.sqrt(trial.due()) / unit,
                trial.weight() * trial.due() * trial.due()));
      }
    }
    found.sort(Comparator.comparingDouble(Miss::size));
    return found;
  }

  /**
   * Errors between roots do not grow with size for pure chance, and grow as its root for a bias.
   * This lies halfway.
   */
  private static double scale(double size) {
    return Math.sqrt(Math.sqrt(size));
  }
}
