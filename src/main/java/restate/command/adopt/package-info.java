/**
 * Builds the ledger from a table that was filled by other means.
 *
 * <p>{@code adopt} and the take-over compare each period with its files row by row, so they take as
 * long as {@code verify --deep}. Rows are matched by 64-bit hashes of their values, which wait in a
 * temporary file if there are many.
 *
 * <ul>
 *   <li>The table has all the rows of a file in landing or the archive: The file is recorded as
 *       loaded.
 *   <li>The table has rows that no file gives: They are copied into the archive, as the period's
 *       file {@code _recovered.jsonl}.
 *   <li>It has such rows, and lacks those of a new landing file: Exit 3, since the rows could be a
 *       correction of that file. A file that is newer than the table's last change is left to the
 *       next {@code load}.
 *   <li>It lacks a new landing file that is older than its last change: Exit 3, since the file may
 *       have been rolled back, withdrawn or skipped.
 *   <li>It lacks rows of a loaded file, or has no rows of the period: A take-over trusts the table.
 *       If the table is wrong, {@code rollback} restores the earlier version.
 *   <li>The period has no files, or they have expired: Only its counts are recorded or compared. A
 *       take-over from a backup copies the rows of a period whose counts differ.
 * </ul>
 *
 * <p>After exit 3, {@code load} refuses that period too, and loads the others. {@code skip} the
 * file to keep it out. To have it loaded, move it out of landing, run {@code adopt} again, and put
 * it back.
 */
@NullMarked
package restate.command.adopt;

import org.jspecify.annotations.NullMarked;
