package restate.extension.completeness.forecast;

import java.util.stream.IntStream;

/** The hours that one fit looks at, oldest first, as they were known at its cut-off. */
final class Window {
  final long oldest;

  /** Each hour's new rows by column. Only its first {@link #seen} columns were known. */
  final double[][] rows;

  final int[] seen;
  final double[] totals;
  final Rhythm rhythm;

  Window(CountGrid grid, long cutOff) {
    rhythm = grid.rhythm();
    oldest = Math.max(grid.firstHour(), cutOff - grid.columns() - rhythm.history());
    seen = new int[(int) (cutOff - oldest + 1)];
    rows = new double[seen.length][];
    totals = new double[seen.length];
    for (int at = 0; at < seen.length; at++) {
      seen[at] = grid.seen(oldest + at, cutOff);
      rows[at] = grid.of(oldest + at);
      totals[at] = grid.total(oldest + at, seen[at]);
    }
  }

  int hours() {
    return seen.length;
  }

  /** Returns how many hours with rows had reached each column, up to the last that any had. */
  int[] hoursByColumn() {
    int[] hours = new int[columns()];
    for (int at = 0; at < seen.length; at++) {
      for (int column = 0; totals[at] > 0 && column < seen[at]; column++) {
        hours[column]++;
      }
    }
    return IntStream.of(hours).takeWhile(count -> count > 0).toArray();
  }

  int columns() {
    return rows[0].length;
  }
}
