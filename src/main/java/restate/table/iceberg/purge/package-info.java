/**
 * Takes erased and clear values out of an Iceberg table's history, hidden rows and orphaned files.
 *
 * <p>A snapshot goes if it has a value in a file, a manifest or its summary, whatever {@code
 * iceberg.keep} says. Tags, branches, staged snapshots and {@code gc.enabled=false} are obeyed, and
 * reported as what remains. Statistics files and old metadata files go if they quote a value.
 * Sketches of distinct values have only hashes, and stay.
 *
 * <p>A file that is in no snapshot is deleted if restate wrote it, if the metadata shows that the
 * table once had it, or if it is over three days old and in the table's own {@code data} or {@code
 * metadata} folder. Any other may be about to be committed, or belong to a table that shares the
 * folder, so it is only reported. Deletions bypass the trash.
 *
 * <p>A column counts under every name that it has had. To erase by a dropped column, a user adds
 * one of that name again.
 */
@NullMarked
package restate.table.iceberg.purge;

import org.jspecify.annotations.NullMarked;
