/**
 * Finds a feed's senders and their outages. It sees only file names and counts, and knows nothing
 * of the ledger.
 *
 * <ol>
 *   <li>{@code SenderNames} keeps the words of a path that recur and that tell files apart.
 *   <li>{@code Attendance} has each sender's records by period, and what is usual for it.
 *   <li>{@code Outages} finds the absences that neither habit, chance nor a change of the fleet
 *       explains. {@code Totals} says whether the feed's volume, and its number of files, fell with
 *       them.
 *   <li>{@code Expectation} has what the periods would have had without the outages. {@code
 *       Arrears} works out which event hours lack how many rows, and what a backlog has made up.
 * </ol>
 *
 * <p>The ledger counts records by file and rows by event hour, but not a file's rows by event hour.
 * So the hours of a sender's rows are always inferred.
 */
@NullMarked
package restate.extension.completeness.senders;

import org.jspecify.annotations.NullMarked;
