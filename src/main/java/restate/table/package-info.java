/** The seams behind which a table lives, and the rules of ownership that all tables share. */
@NullMarked
package restate.table;

import org.jspecify.annotations.NullMarked;
