package restate.extension.completeness.forecast;

import java.util.Arrays;

/**
 * Bühlmann-Straub credibility: a factor for each class, such as each day of the week. A factor
 * leaves 1 only as far as the classes differ by more than each does within itself, so a feed
 * without a rhythm gets none.
 */
final class Credibility {
  private final double[] actual;
  private final double[] expected;
  private double squares;
  private int observations;

  Credibility(int classes) {
    actual = new double[classes];
    expected = new double[classes];
  }

  /** Adds an observation. Its class is the step's place in the cycle. */
  void add(int step, double found, double wanted) {
    if (wanted > 0) {
      int at = step < actual.length ? step : step % actual.length;
      actual[at] += found;
      expected[at] += wanted;
      squares += found * found / wanted;
      observations++;
    }
  }

  double[] factors() {
    double[] factors = new double[actual.length];
    Arrays.fill(factors, 1);
    double allActual = 0;
    double allExpected = 0;
    double explained = 0;
    double concentration = 0;
    int classes = 0;
    for (int at = 0; at < actual.length; at++) {
      if (expected[at] > 0) {
        allActual += actual[at];
        allExpected += expected[at];
        explained += actual[at] * actual[at] / expected[at];
        concentration += expected[at] * expected[at];
        classes++;
      }
    }
    if (classes < 2 || observations - classes < 2 || allActual == 0) {
      return factors;
    }
    double mean = allActual / allExpected;
    double within = Math.max(squares - explained, 0) / (observations - classes);
    double between =
        (explained - mean * allActual - (classes - 1) * within)
            / (allExpected - concentration / allExpected);
    // Below this, the differences are those of rounding.
    for (int at = 0; at < actual.length && between > 1e-12; at++) {
      if (expected[at] > 0) {
        double weight = expected[at] / (expected[at] + within / between);
        factors[at] = 1 + weight * (actual[at] / expected[at] / mean - 1);
      }
    }
    return factors;
  }
}
