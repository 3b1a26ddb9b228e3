/** Proves that the ledger, the archive and the table agree. */
@NullMarked
package restate.command.verify;

import org.jspecify.annotations.NullMarked;
