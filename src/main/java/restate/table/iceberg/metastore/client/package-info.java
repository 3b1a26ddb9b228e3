/**
 * Calls the metastore's client. These classes run in the client's own class loader, so no other
 * package may name them. They are compiled against Hive 4, and may use only what Hive 3.1 has too.
 */
@NullMarked
package restate.table.iceberg.metastore.client;

import org.jspecify.annotations.NullMarked;
