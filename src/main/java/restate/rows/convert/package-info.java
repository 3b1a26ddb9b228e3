/** Converting values to the types of their columns. */
@NullMarked
package restate.rows.convert;

import org.jspecify.annotations.NullMarked;
