/** The event table in Hive. */
@NullMarked
package restate.table.hive;

import org.jspecify.annotations.NullMarked;
