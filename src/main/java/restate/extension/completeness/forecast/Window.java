package restate.extension.completeness.forecast;

/** The hours that one fit looks at, oldest first, as they were known at its cut-off. */
final class Window {
  final long oldest;

  /** Each hour's new rows by column. Only its first {@link #seen} columns were known. */
  final double[][] rows;

  final int[] seen;
  final double[] totals;
  final Rhythm rhythm;

  Window(long oldest, double[][] rows, int[] seen, double[] totals, Rhythm rhythm) {
    this.oldest = oldest;
    this.rows = rows;
    this.seen = seen;
    this.totals = totals;
    this.rhythm = rhythm;
  }

  int hours() {
    return seen.length;
  }

  int columns() {
    return rows[0].length;
  }
}
