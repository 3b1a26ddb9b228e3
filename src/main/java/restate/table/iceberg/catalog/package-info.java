/** Connects to an Iceberg catalog and to its tables' files. */
@NullMarked
package restate.table.iceberg.catalog;

import org.jspecify.annotations.NullMarked;
