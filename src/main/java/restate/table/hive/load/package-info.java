/**
 * Replaces periods in Hive, by either route, and proves the result.
 *
 * <p>Each statement costs seconds, so periods go through in batches of up to 48 periods, 1,000
 * partitions or 4 GiB of input. A run that is waiting for the lock gets in between two batches, and
 * the rest of the backfill then has a new run number. One INSERT writes at most 100 partitions, or
 * the server's limit if that is lower. On Hive 4, an event day with 250,000 rows or more gets its
 * own INSERT within that statement, because Hive works out dynamic partition keys for every row. On
 * the {@code acid} layout, a batch is one MERGE.
 *
 * <p>Before a change is committed, each event hour of its periods must have the rows that were
 * sent, and those periods must have no other rows. For an ORC or Parquet table that is not
 * transactional, that is proved without a job:
 *
 * <ol>
 *   <li>{@code EXPLAIN EXTENDED} names the partitions that a query of the periods would read, and
 *       their folders.
 *   <li>restate lists those folders, and adds up the files' rows. It reads the footers of the new
 *       files and of those that Hive wrote. Its own older files have their rows in their names.
 *   <li>Hive's statistics, which the server took from the same files, must have the same total.
 * </ol>
 *
 * <p>This proof can only confirm. If anything differs, or restate cannot read the table's folder,
 * or the server's plan has another form, Hive runs the {@code count(*)}, and that decides. Other
 * tables are always counted, and so is every table in {@code verify}. A dry run lists the count,
 * because it cannot know which proof will serve.
 *
 * <p>Equal counts are not taken as proof of a replacement. If Hive reads staging as empty, it
 * reports success and keeps the old rows, and after a correction of values those have the right
 * counts. So the statements must report that they wrote every row. Hive 3 reports nothing, so there
 * a period whose partitions were overwritten with equal counts is compared with staging row by row.
 *
 * <p>If a table keeps the files of a dropped partition, the partition is first overwritten with no
 * rows.
 */
@NullMarked
package restate.table.hive.load;

import org.jspecify.annotations.NullMarked;
