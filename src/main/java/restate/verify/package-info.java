/** Proves that the ledger, the archive and the table agree. */
@NullMarked
package restate.verify;

import org.jspecify.annotations.NullMarked;
