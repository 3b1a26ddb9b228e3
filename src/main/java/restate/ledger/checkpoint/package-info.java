/** A cache of the ledger's state, so that a command need not replay every entry. */
@NullMarked
package restate.ledger.checkpoint;

import org.jspecify.annotations.NullMarked;
