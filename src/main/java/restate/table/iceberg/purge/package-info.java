/**
 * Takes erased and clear values out of an Iceberg table's history, hidden rows and orphaned files.
 */
@NullMarked
package restate.table.iceberg.purge;

import org.jspecify.annotations.NullMarked;
