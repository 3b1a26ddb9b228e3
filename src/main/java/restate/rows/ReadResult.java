package restate.rows;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import restate.model.Dialect;

/**
 * What reading a file, or a part of one, showed beyond its rows.
 *
 * @param format a description of the format, for people to read
 * @param absent the columns and struct fields that the file never names, which are always null
 * @param partLines how many lines or records a part has, or 0 for a whole file
 * @param truncatedTimes how many times in its rows have lost digits that the table cannot hold
 * @param unstoredNulls how many of its rows are null in each unstored column, if any are
 */
public record ReadResult(
    String format,
    List<String> absent,
    Dialect dialect,
    long partLines,
    long truncatedTimes,
    Map<String, Long> unstoredNulls) {

  /** Adds the result of the file's next part. */
  public ReadResult plus(ReadResult next) {
    Map<String, Long> nulls = new TreeMap<>(unstoredNulls);
    next.unstoredNulls.forEach((column, count) -> nulls.merge(column, count, Long::sum));
    return new ReadResult(
        format,
        absent.stream().filter(next.absent::contains).toList(),
        dialect.plus(next.dialect),
        partLines + next.partLines,
        truncatedTimes + next.truncatedTimes,
        nulls);
  }
}
