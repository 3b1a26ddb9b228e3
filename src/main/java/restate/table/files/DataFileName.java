package restate.table.files;

import java.util.Objects;
import java.util.Optional;
import java.util.SortedSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import restate.ledger.Version;

/**
 * The name of a data file that restate has put in a table. No two files ever have the same.
 *
 * <pre>
 * 2017011201-v2-ATTEMPT-7-1500rows.parquet                 one period, from its version 2
 * 2017011200_2017011223-merged-ATTEMPT-7-36000rows.parquet  periods from the first to the last
 * </pre>
 */
public record DataFileName(String firstPeriod, String lastPeriod, long rows, boolean isMerged) {
  private static final Pattern SHAPE =
      Pattern.compile(
          "([0-9]{8,12})(?:-v[0-9]+|_([0-9]{8,12})-merged)-\\w+-[0-9]+-([0-9]{1,18})rows\\.(?:orc|parquet)");

  /** Returns empty for a file that another program has written. */
  public static Optional<DataFileName> parse(String name) {
    Matcher parts = SHAPE.matcher(name);
    if (!parts.matches()) {
      return Optional.empty();
    }
    String last = Objects.requireNonNullElse(parts.group(2), parts.group(1));
    return Optional.of(
        new DataFileName(
            parts.group(1), last, Long.parseLong(parts.group(3)), parts.group(2) != null));
  }

  /** Returns the name, without its extension, for rows that a version has added. */
  static String of(Version version, String attempt, int number, long rows) {
    return version.processTime() + "-v" + version.number() + tail(attempt, number, rows);
  }

  /** Returns the name, without its extension, for rows that were copied from other files. */
  static String ofMerged(SortedSet<String> periods, String attempt, int number, long rows) {
    return periods.first() + "_" + periods.last() + "-merged" + tail(attempt, number, rows);
  }

  boolean spans(String period) {
    return firstPeriod.compareTo(period) <= 0 && period.compareTo(lastPeriod) <= 0;
  }

  private static String tail(String attempt, int number, long rows) {
    return "-" + attempt + "-" + number + "-" + rows + "rows";
  }
}
