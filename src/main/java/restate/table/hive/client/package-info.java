/** The connection to HiveServer2, its catalog, SQL templates and quoting. */
@NullMarked
package restate.table.hive.client;

import org.jspecify.annotations.NullMarked;
