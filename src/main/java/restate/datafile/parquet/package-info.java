/** Writing and reading a table's Parquet files. */
@NullMarked
package restate.datafile.parquet;

import org.jspecify.annotations.NullMarked;
