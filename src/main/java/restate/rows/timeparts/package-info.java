/**
 * Finds parts of an event time, such as its zone, that a record keeps in another field.
 *
 * <p>A zone beside a time need not be that time's: it may be a user's, beside a time in UTC. It is
 * left alone if the time's name says UTC, if {@code source.zone} is set and the rows do not
 * contradict it, if the field is named for something else, or if the times lie in their period as
 * they are while the zone varies. An offset that is a plain number cannot be joined, because
 * producers disagree about its unit and sign.
 *
 * <p>A field that is only called {@code ms} is often a duration. It is a fraction if its values
 * rise within each second or have leading zeros. If it shows neither but follows the time, the file
 * is refused until a column's name says what it is.
 */
@NullMarked
package restate.rows.timeparts;

import org.jspecify.annotations.NullMarked;
