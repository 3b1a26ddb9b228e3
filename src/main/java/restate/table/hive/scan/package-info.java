/** Reads a Hive table's rows, from its ORC files or through the server. */
@NullMarked
package restate.table.hive.scan;

import org.jspecify.annotations.NullMarked;
