/** Delimited text, with its dialect detection. */
@NullMarked
package restate.input.csv;

import org.jspecify.annotations.NullMarked;
