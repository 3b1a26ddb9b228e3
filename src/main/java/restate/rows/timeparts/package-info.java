/** Finds parts of an event time, such as its zone, that a record keeps in another field. */
@NullMarked
package restate.rows.timeparts;

import org.jspecify.annotations.NullMarked;
