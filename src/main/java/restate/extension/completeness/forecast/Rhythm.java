package restate.extension.completeness.forecast;

import java.util.List;

/**
 * The cycles that a feed may follow, and the spans of time that go with them, all in steps.
 *
 * @param cycles their lengths, shortest first
 * @param history how far back a fit looks, beyond the hours that are still filling
 * @param halfLife the age at which an arrival counts half in a model of delay
 */
public record Rhythm(List<Integer> cycles, int history, double halfLife) {
  public static final Rhythm OF_HOURS = new Rhythm(List.of(24, 168), 3 * 168, 2 * 168);
  public static final Rhythm OF_DAYS = new Rhythm(List.of(7), 12 * 7, 4 * 7);

  public int shortest() {
    return cycles.get(0);
  }

  int longest() {
    return cycles.get(cycles.size() - 1);
  }
}
