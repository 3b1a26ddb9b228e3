/** What a row step is, and what it sees of a record. */
@NullMarked
package restate.rows.step;

import org.jspecify.annotations.NullMarked;
