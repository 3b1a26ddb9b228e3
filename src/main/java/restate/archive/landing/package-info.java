/**
 * Finds the files in the landing folder, and compares them with the ledger.
 *
 * <p>A file is known by its path and its checksum. A loaded one is read again only if its size, its
 * time or the file system's own mark of change differs. A file is pending while a writer has it
 * open, and if it is plain text that lacks its last line break and changed in the last two seconds.
 *
 * <p>A log that is yet to be rotated, a temporary name with no finished twin, and a file that is
 * still open count as strays only after six hours untouched, because until then they are ordinary
 * work in progress.
 */
@NullMarked
package restate.archive.landing;

import org.jspecify.annotations.NullMarked;
