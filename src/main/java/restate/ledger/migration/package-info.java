/** Reads what earlier releases stored. */
@NullMarked
package restate.ledger.migration;

import org.jspecify.annotations.NullMarked;
