/**
 * The Delta Lake copy. restate writes its Parquet files from the table's rows, and Delta Kernel
 * writes its log.
 */
@NullMarked
package restate.extension.delta;

import org.jspecify.annotations.NullMarked;
