/** The seam of the row steps. */
@NullMarked
package restate.rows.step;

import org.jspecify.annotations.NullMarked;
