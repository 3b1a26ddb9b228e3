/** Reads delimited text and detects its dialect. */
@NullMarked
package restate.input.csv;

import org.jspecify.annotations.NullMarked;
