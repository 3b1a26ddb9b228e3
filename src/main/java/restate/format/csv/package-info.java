/**
 * Reads delimited text and detects its dialect.
 *
 * <p>The delimiter is whichever of five best fits the first 200 lines, also with one at the end of
 * each line or a space after each. The header is the first line that names the event time or most
 * columns. Lines above it are a title, and refuse the file if they look like rows, as does a later
 * header that differs. Blank lines, lines of delimiters and repeats of the header are no records.
 *
 * <p>Commas and semicolons imply quoting. With another delimiter, the file must quote values that
 * need it or all of its text, so a lone {@code "a"} in a TSV file keeps its quotes. An open quote
 * is stray if two or more of the lines that it would span look like whole rows.
 *
 * <p>Without a header, a file's width is the most common one in its first 200 lines, so that a line
 * which was cut short does not pass for a row of an older, narrower file.
 */
@NullMarked
package restate.format.csv;

import org.jspecify.annotations.NullMarked;
