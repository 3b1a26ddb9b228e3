/** Reads Parquet files. */
@NullMarked
package restate.input.parquet;

import org.jspecify.annotations.NullMarked;
