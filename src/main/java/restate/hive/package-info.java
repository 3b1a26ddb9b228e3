/** The connection, the SQL templates, quoting, and what Hive says about a table. */
@NullMarked
package restate.hive;

import org.jspecify.annotations.NullMarked;
