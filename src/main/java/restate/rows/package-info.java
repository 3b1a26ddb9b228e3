/** Turning the records of one file into typed rows, through the row steps. */
@NullMarked
package restate.rows;

import org.jspecify.annotations.NullMarked;
