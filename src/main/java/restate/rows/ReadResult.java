package restate.rows;

import java.util.List;
import restate.model.Dialect;

/**
 * What reading a file, or a part of one, showed beyond its rows.
 *
 * @param format a description of the format, for people to read
 * @param absent the columns and struct fields that the file never names, which are always null
 * @param partLines how many lines or records a part has, or 0 for a whole file
 */
public record ReadResult(String format, List<String> absent, Dialect dialect, long partLines) {}
