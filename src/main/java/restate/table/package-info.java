/**
 * The seams behind which a table lives, and the rules of ownership that all tables share.
 *
 * <p>The ledger counts rows by period and event hour ({@code PeriodHour}), whatever the table's
 * keys are. It never has the value of a key, so an erasure of a key column need not reach into it.
 * Only a table knows its partitions ({@code Partition}), and {@code PartitionSpec} maps between the
 * two. Where the keys are coarser than an hour, a count takes the hour from each row's event time.
 * A row in the partition of another time then counts in no hour, so {@code verify} finds it.
 */
@NullMarked
package restate.table;

import org.jspecify.annotations.NullMarked;
