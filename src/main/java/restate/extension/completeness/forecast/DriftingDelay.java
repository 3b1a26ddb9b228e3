package restate.extension.completeness.forecast;

/**
 * A model of delay, corrected for the last few periods. When a backlog builds up or clears, all
 * lags grow by more or by less than usual at once. One factor for them all shows that within days,
 * where each lag by itself would take weeks.
 */
final class DriftingDelay implements ArrivalShares {
  /** One period's backfill must not pass for a trend. */
  private static final double MOST_DRIFT = 2;

  private final long oldest;
  private final double[][] arrived;

  DriftingDelay(Window window, ArrivalShares usual) {
    this.oldest = window.oldest;
    this.arrived = new double[window.rhythm.longest()][window.columns()];
    double drift = drift(window, usual);
    for (int place = 0; place < arrived.length; place++) {
      double[] curve = arrived[place];
      curve[curve.length - 1] = 1;
      for (int column = curve.length - 1; column > 0; column--) {
        double before = usual.share(oldest + place, column);
        curve[column - 1] =
            before > 0
                ? curve[column]
                    / (1 + drift * (usual.share(oldest + place, column + 1) / before - 1))
                : 0;
      }
    }
  }

  @Override
  public double share(long hour, int columns) {
    return columns == 0 ? 0 : arrived[Math.floorMod(hour - oldest, arrived.length)][columns - 1];
  }

  /**
   * Returns the rows that recent periods brought, over those that the hours' earlier rows led one
   * to expect.
   */
  private static double drift(Window window, ArrivalShares usual) {
    double halfLife = window.rhythm.shortest() / 2.0;
    int first = Math.max(window.hours() - (int) (4 * halfLife), 0);
    double actual = 0;
    double expected = 0;
    for (int at = Math.max(first - window.columns(), 0); at < window.hours(); at++) {
      double sofar = window.rows[at][0];
      for (int column = 1; column < window.seen[at]; sofar += window.rows[at][column++]) {
        double before = usual.share(window.oldest + at, column);
        if (at + column >= first && before > 0 && sofar > 0) {
          double weight = Math.pow(0.5, (window.hours() - 1 - at - column) / halfLife);
          actual += weight * window.rows[at][column];
          expected += weight * sofar * (usual.share(window.oldest + at, column + 1) / before - 1);
        }
      }
    }
    return expected > 0 ? Math.max(1 / MOST_DRIFT, Math.min(actual / expected, MOST_DRIFT)) : 1;
  }
}
