/** Compares two multisets of rows by their hashes, in bounded memory. */
@NullMarked
package restate.rows.compare;

import org.jspecify.annotations.NullMarked;
