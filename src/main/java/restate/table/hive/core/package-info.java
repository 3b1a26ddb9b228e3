/** A Hive table's session, layout, staging and fence. */
@NullMarked
package restate.table.hive.core;

import org.jspecify.annotations.NullMarked;
