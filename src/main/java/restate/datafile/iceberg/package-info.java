/** Fits data files to an Iceberg table's schema and partition spec. */
@NullMarked
package restate.datafile.iceberg;

import org.jspecify.annotations.NullMarked;
