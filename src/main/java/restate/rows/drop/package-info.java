/** The step that leaves out the records of {@code source.drop}. */
@NullMarked
package restate.rows.drop;

import org.jspecify.annotations.NullMarked;
