/** Masks values. */
@NullMarked
package restate.rows.mask;

import org.jspecify.annotations.NullMarked;
