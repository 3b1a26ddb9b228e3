/** Finds and reads an Iceberg table's rows, whoever wrote them. */
@NullMarked
package restate.table.iceberg.scan;

import org.jspecify.annotations.NullMarked;
