/** Merges an Iceberg table's small files. */
@NullMarked
package restate.table.iceberg.compact;

import org.jspecify.annotations.NullMarked;
