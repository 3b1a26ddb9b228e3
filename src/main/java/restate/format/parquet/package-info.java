/**
 * Reads Parquet files.
 *
 * <p>An INT96 is in UTC, as Hive and Spark write it. Impala writes the wall clock, so there it is
 * in {@code source.zone}, and the ledger records which was meant. As in ORC, a column that nothing
 * uses is decoded only for a reject's raw text.
 */
@NullMarked
package restate.format.parquet;

import org.jspecify.annotations.NullMarked;
