/** Batches of fields, which the fast readers fill. */
@NullMarked
package restate.format.batch;

import org.jspecify.annotations.NullMarked;
