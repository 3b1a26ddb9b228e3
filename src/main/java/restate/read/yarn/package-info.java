/**
 * Runs tasks as map-only Hadoop jobs on YARN.
 *
 * <p>Tasks never write to the table or the ledger, so a job whose client has been killed changes
 * nothing. The next run kills it, and removes its files. The key of a masked column travels in the
 * job's credentials, which are neither in its configuration nor in its history.
 *
 * <p>A large file is split among tasks if it is Parquet, ORC, Avro, or uncompressed UTF-8 with
 * delimiters, JSON Lines or a regular expression, unless the table has a {@code $line} column. Its
 * dialect still comes from the whole file, so a task may read beyond its part unless {@code
 * quotes}, {@code time-format} and {@code decimal-mark} are set. The client copies the tasks' files
 * if staging and an Iceberg table are on different file systems.
 */
@NullMarked
package restate.read.yarn;

import org.jspecify.annotations.NullMarked;
