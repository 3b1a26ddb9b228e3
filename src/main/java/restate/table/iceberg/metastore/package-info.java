/** Opens an Iceberg catalog that is kept in a Hive metastore. */
@NullMarked
package restate.table.iceberg.metastore;

import org.jspecify.annotations.NullMarked;
