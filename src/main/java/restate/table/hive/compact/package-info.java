/** Merges a Hive table's small files. */
@NullMarked
package restate.table.hive.compact;

import org.jspecify.annotations.NullMarked;
