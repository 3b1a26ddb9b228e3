/** The Delta Lake copy. Hive writes its Parquet files, and Delta Kernel writes its log. */
@NullMarked
package restate.extension.delta;

import org.jspecify.annotations.NullMarked;
