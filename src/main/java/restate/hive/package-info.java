/** The connection to HiveServer2, its catalog, SQL templates and quoting. */
@NullMarked
package restate.hive;

import org.jspecify.annotations.NullMarked;
