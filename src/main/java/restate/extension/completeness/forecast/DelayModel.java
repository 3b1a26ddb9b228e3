package restate.extension.completeness.forecast;

import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How an hour's rows are spread over the lags, by the hour's place in the day and the week. A
 * cell's share is that of its lag, times a factor for the time at which it arrives, and optionally
 * times one for that lag of that kind of hour. The three are fitted in turn, starting from the
 * ladder.
 */
final class DelayModel implements ArrivalShares {
  private static final int ROUNDS = 3;

  private final Window window;
  private final WeightedLadder ladder;

  /** The columns in which any rows have come. Most feeds leave most of the horizon empty. */
  private final int used;

  private final double[] byLag;
  private final double[] byArrival;
  private final double[][] byLagAndKind;
  private final double[][] arrived;
  private final double[] sizes;

  DelayModel(Window window, WeightedLadder ladder, boolean eachLagHasItsRhythm) {
    this.window = window;
    this.ladder = ladder;
    this.byLag = new double[window.columns()];
    Arrays.setAll(
        byLag,
        column -> ladder.arrived()[column] - (column == 0 ? 0 : ladder.arrived()[column - 1]));
    this.used =
        IntStream.range(0, byLag.length).filter(column -> byLag[column] > 0).max().orElse(0) + 1;
    this.byArrival = new double[Math.max(window.hours(), window.rhythm.longest()) + byLag.length];
    this.byLagAndKind = new double[byLag.length][window.rhythm.shortest()];
    this.arrived = new double[window.rhythm.longest()][byLag.length];
    this.sizes = new double[window.hours()];
    Arrays.fill(byArrival, 1);
    Stream.of(byLagAndKind).forEach(factors -> Arrays.fill(factors, 1));
    tabulate(used);
    for (int round = 0; round < ROUNDS; round++) {
      fitArrivalTimes();
      fitLags(eachLagHasItsRhythm);
      tabulate(used);
    }
    tabulate(byLag.length);
  }

  @Override
  public double share(long hour, int columns) {
    return columns == 0
        ? 0
        : arrived[Math.floorMod(hour - window.oldest, arrived.length)][columns - 1];
  }

  private void fitArrivalTimes() {
    double[] actual = new double[sizes.length];
    double[] expected = new double[sizes.length];
    for (int at = 0; at < sizes.length; at++) {
      double[] rows = window.rows[at];
      double trust = ladder.trust[at];
      for (int column = 0, end = Math.min(window.seen[at], used); column < end; column++) {
        actual[at + column] += trust * rows[column];
        expected[at + column] += trust * sizes[at] * byLag[column];
      }
    }
    Arrays.fill(byArrival, 1);
    for (int cycle : window.rhythm.cycles()) {
      Credibility rhythm = new Credibility(cycle);
      for (int at = 0; at < actual.length; at++) {
        rhythm.add(
            at, ladder.fade[at] * actual[at], ladder.fade[at] * expected[at] * byArrival[at]);
      }
      double[] factors = rhythm.factors();
      Arrays.setAll(byArrival, at -> byArrival[at] * factors[at % cycle]);
    }
  }

  private void fitLags(boolean eachLagHasItsRhythm) {
    int kinds = window.rhythm.shortest();
    for (int column = 0; column < used; column++) {
      Credibility rhythm = new Credibility(kinds);
      double actual = 0;
      double[] exposure = new double[kinds];
      for (int at = 0, kind = 0; at < sizes.length; at++, kind = kind + 1 == kinds ? 0 : kind + 1) {
        if (column < window.seen[at]) {
          double weight = ladder.fade[at + column] * ladder.trust[at];
          double size = weight * sizes[at] * byArrival[at + column];
          actual += weight * window.rows[at][column];
          exposure[kind] += size;
          if (eachLagHasItsRhythm) {
            rhythm.add(kind, weight * window.rows[at][column], size * byLag[column]);
          }
        }
      }
      byLagAndKind[column] = rhythm.factors();
      double all = 0;
      for (int kind = 0; kind < kinds; kind++) {
        all += exposure[kind] * byLagAndKind[column][kind];
      }
      byLag[column] = all > 0 ? actual / all : byLag[column];
    }
  }

  /**
   * Works out each kind of hour's curve over these columns, and from that each hour's final size.
   */
  private void tabulate(int columns) {
    for (int place = 0; place < arrived.length; place++) {
      double[] curve = arrived[place];
      int kind = place % window.rhythm.shortest();
      double total = 0;
      for (int column = 0; column < columns; column++) {
        total += byLag[column] * byArrival[place + column] * byLagAndKind[column][kind];
        curve[column] = total;
      }
      for (int column = 0; column < columns; column++) {
        curve[column] = total > 0 ? curve[column] / total : ladder.arrived()[column];
      }
    }
    for (int at = 0; at < sizes.length; at++) {
      double share = share(window.oldest + at, Math.min(window.seen[at], columns));
      sizes[at] = share > 0 ? window.totals[at] / share : 0;
    }
  }
}
