/**
 * Compares two multisets of rows by their hashes, in bounded memory.
 *
 * <p>{@code verify --deep}, {@code adopt}, {@code reprocess --diff}, the check of outgoing rows,
 * the Delta copy and exports share this comparison. The table's side comes from {@code TableScan},
 * which reads a file on each core while the archive is read.
 *
 * <ul>
 *   <li>{@code RowHasher}: Hashes each row's values to 64 bits, a column at a time. Widening a
 *       table changes no hash. One batch.
 *   <li>{@code RowChecksums}: Adds up the hashes of each period or partition, to tell whether it
 *       differs. None for a row.
 *   <li>{@code RowSet}: Matches hashes through {@code HashBuckets}, to tell which rows differ. One
 *       bit for a row, and 32 MB before it spills to disk.
 * </ul>
 *
 * <p>A period is first only summed, and read again if its sums differ. A diff skips the files that
 * both sides read alike.
 *
 * <p>A scan of a Hive table reads the files itself where the proof above would serve. Other tables'
 * rows come through HiveServer2, which is slower. So do files that have dates before 1583 and name
 * no calendar.
 */
@NullMarked
package restate.rows.compare;

import org.jspecify.annotations.NullMarked;
