/**
 * Turning the records of one file into typed rows, through the row steps.
 *
 * <p>A record is first tested against {@code source.drop}, whose rules on fields see masked ones in
 * the clear. It is then masked, converted and computed, or else rejected. A fault of one record is
 * a reject, and a doubt about the whole file is a refusal, whatever rejects are allowed.
 *
 * <p>Whatever is detected about a file is recorded with it: format, encoding, dialect, the order of
 * day and month, the decimal mark, and the folders that are fields. Only a reprocess detects anew.
 */
@NullMarked
package restate.rows;

import org.jspecify.annotations.NullMarked;
