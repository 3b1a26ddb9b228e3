/**
 * Merges a Hive table's small files.
 *
 * <p>On {@code acid}, Hive counts a bookkeeping file in each folder, so restate reports half of
 * Hive's number of files. On the {@code staged} route, a partition is rewritten if its files
 * average under 64 MB and total under 2 GB.
 */
@NullMarked
package restate.table.hive.compact;

import org.jspecify.annotations.NullMarked;
