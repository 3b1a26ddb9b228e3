/** Replaces periods in Hive, by either route, and proves the result. */
@NullMarked
package restate.table.hive.load;

import org.jspecify.annotations.NullMarked;
