/** Reads Parquet files. */
@NullMarked
package restate.format.parquet;

import org.jspecify.annotations.NullMarked;
