/** Reads the common lines of delimited text straight from their bytes. */
@NullMarked
package restate.input.fastpath;

import org.jspecify.annotations.NullMarked;
