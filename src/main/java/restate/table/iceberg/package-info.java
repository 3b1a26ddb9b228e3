/** The event table in Iceberg. */
@NullMarked
package restate.table.iceberg;

import org.jspecify.annotations.NullMarked;
