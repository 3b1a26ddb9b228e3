/** Replaces periods in an Iceberg table. */
@NullMarked
package restate.table.iceberg.load;

import org.jspecify.annotations.NullMarked;
