/** Reads delimited text and detects its dialect. */
@NullMarked
package restate.format.csv;

import org.jspecify.annotations.NullMarked;
