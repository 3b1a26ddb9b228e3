/**
 * The event table in Iceberg.
 *
 * <p>A new table has format version 2, and {@code process_time} as a string column. An existing one
 * keeps its spec and its version, from 1 to 3. Its names are taken in lower case, with an
 * underscore for any character that a column cannot have, and a null in a required place is a
 * reject. Default values are not written, and a rewritten file's rows get new row ids. Rejects go
 * to a second table, in a commit of their own.
 */
@NullMarked
package restate.table.iceberg;

import org.jspecify.annotations.NullMarked;
