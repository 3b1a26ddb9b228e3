/** Tells users how other engines open an Iceberg table. */
@NullMarked
package restate.table.iceberg.engines;

import org.jspecify.annotations.NullMarked;
