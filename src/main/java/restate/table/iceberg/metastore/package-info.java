/**
 * Opens an Iceberg catalog that is kept in a Hive metastore, 3.1 or later.
 *
 * <p>Each commit takes the table's lock in the metastore, as Spark and Trino do, unless the table
 * has {@code engine.hive.lock-enabled=false}. That is safe only if all writers obey it, and the
 * metastore compares the metadata as it commits, which Hive 3.1 and Hive 4 on Derby do not. The
 * client is Hive 3.1's, from the folder {@code metastore-client}, which no other catalog needs.
 */
@NullMarked
package restate.table.iceberg.metastore;

import org.jspecify.annotations.NullMarked;
