/** Turns records into typed rows. */
@NullMarked
package restate.rows;

import org.jspecify.annotations.NullMarked;
