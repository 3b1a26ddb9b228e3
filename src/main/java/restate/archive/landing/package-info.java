/** Finds the files in the landing folder, and compares them with the ledger. */
@NullMarked
package restate.archive.landing;

import org.jspecify.annotations.NullMarked;
