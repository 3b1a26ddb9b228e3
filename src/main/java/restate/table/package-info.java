/** The Hive table: its schema, its owner, and the statements on it. */
@NullMarked
package restate.table;

import org.jspecify.annotations.NullMarked;
