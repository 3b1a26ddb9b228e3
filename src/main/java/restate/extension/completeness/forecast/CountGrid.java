package restate.extension.completeness.forecast;

import java.util.List;

/**
 * The rows of consecutive event hours by the lag at which they arrived. Hours are numbered from the
 * epoch, and column 0 is the first lag.
 *
 * @param rows for each hour, its new rows in each column
 * @param loaded for each hour, how many of its columns have had all their periods loaded
 * @param now the newest hour whose first column has been loaded
 */
public record CountGrid(
    long firstHour, List<double[]> rows, List<Integer> loaded, long now, Rhythm rhythm) {
  int columns() {
    return rows.get(0).length;
  }

  double[] of(long hour) {
    return rows.get((int) (hour - firstHour));
  }

  /** Returns how many of the hour's columns were known at the cut-off. */
  int seen(long hour, long cutOff) {
    return hour < firstHour || hour > cutOff
        ? 0
        : (int) Math.min(loaded.get((int) (hour - firstHour)), cutOff - hour + 1);
  }

  /** Returns the hour's rows in its first columns. */
  double total(long hour, int columns) {
    double total = 0;
    double[] cells = of(hour);
    for (int column = 0; column < columns; column++) {
      total += cells[column];
    }
    return total;
  }
}
