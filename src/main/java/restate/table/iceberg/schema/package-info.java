/** Translates between restate's columns and an Iceberg table's schema. */
@NullMarked
package restate.table.iceberg.schema;

import org.jspecify.annotations.NullMarked;
