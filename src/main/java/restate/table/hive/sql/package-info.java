/** Builds the statements and queries on a Hive table. */
@NullMarked
package restate.table.hive.sql;

import org.jspecify.annotations.NullMarked;
