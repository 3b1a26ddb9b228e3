/** Finds and cleans the files that Hive keeps after their rows have gone. */
@NullMarked
package restate.table.hive.purge;

import org.jspecify.annotations.NullMarked;
