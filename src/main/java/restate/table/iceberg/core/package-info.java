/** An Iceberg table's definition, and the data files that restate writes for it. */
@NullMarked
package restate.table.iceberg.core;

import org.jspecify.annotations.NullMarked;
