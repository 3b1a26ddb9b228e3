/**
 * Keeps the exact bytes of every loaded file, and the rows that were rejected.
 *
 * <p>A file is copied and summed while the connection opens, and parsed in a second pass, from the
 * archived bytes. A large local copy bypasses the page cache. {@code Original} then serves each
 * block from landing if its CRC and the file's ctime are unchanged, or else from the copy.
 *
 * <p>An erasure changes the archive first and the table second, so that whatever rebuilds a period
 * in between cannot bring a record back. Its intent has only hashes, and each step finds its work
 * from those. The ledger goes on knowing a rewritten file by its first checksum, so no version has
 * to change, and the same bytes in landing still count as loaded.
 */
@NullMarked
package restate.archive;

import org.jspecify.annotations.NullMarked;
