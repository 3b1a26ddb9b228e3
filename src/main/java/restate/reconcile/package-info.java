/**
 * Compares the table's rows with the archive, and archives those that no file gives.
 *
 * <p>Before a command replaces a period, restate copies any rows that the archive does not give
 * into {@code _recovered.jsonl}, and records them as an adopted version. {@code rollback} then
 * brings them back. That covers rows that were inserted or changed by hand, periods that the ledger
 * lacks, and periods whose files have expired or were never archived. A straggler keeps adopted
 * rows, and replaces those that were put in by hand since.
 *
 * <p>restate first looks at the table's data files, and compares a period row by row only if they
 * may have changed since its last commit, whatever its size:
 *
 * <ul>
 *   <li>{@code partitioned}: If a data file is newer than the commit, or a partition has more rows
 *       than the ledger records.
 *   <li>{@code acid}: If one of its partitions has a base or a delete delta that is newer than the
 *       commit, or has more of its rows than the ledger records. restate looks in the period's
 *       known event hours and in the 48 hours before it.
 *   <li>{@code iceberg}: If another engine has written or deleted from one of its files, its counts
 *       differ, or the snapshots do not rule out a rollback of the table to another of its
 *       versions.
 *   <li>Any table whose folder restate cannot read: Always, so give restate the right to read that
 *       folder if stragglers must be fast.
 * </ul>
 *
 * <p>If the rows that are to be compared cannot be read, the period is refused, and the message
 * gives the commands that replace it all the same. In an ORC table with the {@code partitioned}
 * layout, a file that is no longer ORC has no rows to save, so {@code reprocess} simply replaces
 * it.
 *
 * <p>A row without a valid event time is kept as a reject.
 *
 * <p>When a file whose rows were recovered arrives again, restate removes those rows from {@code
 * _recovered.jsonl}, so they are not duplicated.
 *
 * <p>A new file that has only some of the recovered rows, or most of their event times, may be the
 * lost file in another form. {@code load} refuses such a file. Either {@code skip} it, or add all
 * of its rows with {@code reprocess --missing keep}.
 *
 * <p>Whenever you reprocess such a period with files in the landing folder, restate asks for {@code
 * --missing keep} or {@code --missing drop}, because only you know whether those files replace the
 * recovered rows.
 */
@NullMarked
package restate.reconcile;

import org.jspecify.annotations.NullMarked;
