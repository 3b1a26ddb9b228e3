/**
 * Batches of fields, which the fast readers fill.
 *
 * <p>Every format is read in batches of about a megabyte. The main thread reads and decompresses a
 * file, while one worker for each core converts batches and writes files:
 *
 * <ol>
 *   <li>The format fills a {@code FieldBatch}, which has a vector for each field that a column or a
 *       rule needs. Text stays in the bytes that it was read from, and unused Parquet and ORC
 *       columns are decoded only for odd records. {@code FieldPlan} says where each field goes, and
 *       learns that from the general reader's own matching of names.
 *   <li>The row steps run on those vectors, as they do on single records, and {@code
 *       BatchConverter} converts to the table's types, a column at a time. {@code NestedPacker}
 *       turns nested values into blocks of cells. An unusual value goes through the general parser
 *       on its own. A column that an expression reads is converted when the expression first asks
 *       for it, and so only once.
 *   <li>The main thread sorts the rows by partition, and the workers write them.
 * </ol>
 *
 * <p>An open writer needs tens of kilobytes for each column, whatever its rows. So the table's
 * width decides how many are open: as many as fit in a quarter of the heap. Partitions beyond that
 * share the last file, which {@code PartitionSplitter} splits once the others are closed, unless
 * its rows fit in memory ({@code HeldRows}). The rows that writers hold are bounded by another
 * quarter.
 *
 * <p>For logs, messages and JSON documents, the main thread only cuts lines or {@code Messages},
 * and a worker's {@code RecordScanner} decodes them.
 *
 * <p>This fast path only accepts. A record with any fault or doubt is marked as odd, and the
 * general reader takes it when its turn comes. So there is one place that rejects a record, refuses
 * a file or decides a dialect, and the result does not depend on timing.
 *
 * <p>A gzip file of 2 MiB or more is inflated ahead by libdeflate, in pieces that {@code
 * GzipPieces} cuts between deflate blocks. That too only accepts: at a fault, or without the native
 * library, zlib takes over.
 *
 * <p>These take the general reader, or need an object for each value, and so are slower:
 *
 * <ul>
 *   <li>Values that need an object each: binary ones, decimals of over 18 digits, times in a {@code
 *       time-format} pattern, nested values in Avro, and the fields of {@code join}, {@code mask},
 *       {@code drop} and {@code $rest}.
 *   <li>A file in a zip or tar file that has under 4 KiB, or whose header names other fields than
 *       the first file's does.
 *   <li>Delimited text that has a space as its delimiter or after it, a delimiter at the end of
 *       each line, or lines that end in a carriage return alone.
 *   <li>A record that is a reject, or that has a line break inside quotes, a backslash escape, a
 *       path into JSON that is itself in a string, an event time before 1970 or one that does not
 *       start with a digit in delimited text, or any time outside the years 1678 to 2261.
 * </ul>
 */
@NullMarked
package restate.format.batch;

import org.jspecify.annotations.NullMarked;
