/**
 * Finding duplicates by key, within a period and across a window of periods.
 *
 * <p>With {@code unique}, a period's rows also depend on the periods in its window. Each intent
 * names the other periods that its change could affect. From its commit on, the ledger holds those
 * as unchecked, until each has been restated or found unchanged. A period's keys include those of
 * its duplicates, so a restatement affects no further period.
 *
 * <p>With {@code keep: last}, each stored key has the rank of its best record, and the window
 * reaches both ways. The periods on one side are all in one another's window, so only the best
 * record of a side can still be a row. A load that only adds records therefore names just the
 * periods whose row it outranks. Within a batch, restate reads the keys of the later periods before
 * it stages an earlier one. If such a period then drops out of the batch, those that relied on its
 * keys are left unchecked. The stored keys also name their rows, so a restatement reads its files
 * once, unless a straggler was appended to them.
 *
 * <p>Keys are compared after conversion and masking, byte for byte. A duplicate still counts as an
 * earlier record, but a dropped or rejected one does not. A null {@code by} loses to any value,
 * except in a delete, which may have only a key: that outranks all records before it. Periods that
 * were loaded with another key, {@code keep} or {@code by} are not compared with each other.
 *
 * <p>Lost keys are read again from the archive, or else from the table, which lacks the period's
 * deletes and any unstored {@code by}. A period whose files have expired cannot be restated.
 */
@NullMarked
package restate.read.unique;

import org.jspecify.annotations.NullMarked;
