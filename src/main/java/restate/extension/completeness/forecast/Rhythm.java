package restate.extension.completeness.forecast;

import java.util.List;

/**
 * The cycles that a feed may follow, and the spans of time that go with them, all in steps.
 *
 * @param cycles their lengths, shortest first
 * @param history how far back a fit looks, beyond the hours that are still filling
 * @param halfLives for each model of delay, the age at which an arrival counts half
 */
public record Rhythm(List<Integer> cycles, int history, List<Double> halfLives) {
  public static final Rhythm OF_HOURS = new Rhythm(List.of(24, 168), 3 * 168, List.of(48.0, 336.0));
  public static final Rhythm OF_DAYS = new Rhythm(List.of(7), 12 * 7, List.of(7.0, 28.0));

  public int shortest() {
    return cycles.get(0);
  }

  int longest() {
    return cycles.get(cycles.size() - 1);
  }

  double longestHalfLife() {
    return halfLives.get(halfLives.size() - 1);
  }
}
