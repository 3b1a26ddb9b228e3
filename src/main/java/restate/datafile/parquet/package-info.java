/**
 * Writing and reading a table's Parquet files.
 *
 * <p>parquet-java's own column writers take one value at a time, and make an object of each string.
 * So restate encodes the pages, and the library writes their headers, the indexes and the footer.
 *
 * <ol>
 *   <li>A batch's cells are copied into a page of plain values, a column at a time. Only nested
 *       values are taken apart one by one.
 *   <li>A full page gets its statistics, and is encoded with a dictionary for as long as the column
 *       has at most 4,096 distinct values. Arrays and maps get no dictionary, since Hive 3 misreads
 *       them where plain pages follow.
 *   <li>The page is compressed. If Snappy saves less than an eighth, as on random ids, the column's
 *       next 31 pages are stored as they are, in Snappy's frame.
 *   <li>Pages wait in reused blocks. A row group is written at 32 MB, or at as little as 8 MB if
 *       many files are open. The largest is written when the open files have used up their quarter
 *       of the heap.
 * </ol>
 *
 * <ul>
 *   <li>{@code timestamp}: INT64 microseconds, not adjusted to UTC. Hive and DuckDB would shift an
 *       adjusted time into their own zone.
 *   <li>{@code timestamp}, in a table with INT96 times: INT96 in UTC, with Julian days before
 *       October 1582. Hive reads an INT96 in that calendar, whatever the footer says.
 *   <li>{@code date}: INT32 in the proleptic Gregorian calendar. The footer tells Hive and Spark
 *       so.
 *   <li>{@code decimal}: Bytes of a fixed length. Hive 3 reads no other form.
 * </ul>
 *
 * <p>The table's properties {@code parquet.compression} ({@code SNAPPY}, {@code ZSTD}, {@code
 * GZIP}, {@code LZ4_RAW} or {@code UNCOMPRESSED}), {@code parquet.block.size} and {@code
 * parquet.page.size} are followed. Any other codec gives Snappy.
 */
@NullMarked
package restate.datafile.parquet;

import org.jspecify.annotations.NullMarked;
