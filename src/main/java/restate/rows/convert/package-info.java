/** Reads the common lines of delimited text straight from their bytes. */
@NullMarked
package restate.rows.convert;

import org.jspecify.annotations.NullMarked;
