/** The append-only record of runs, and what it says about each period. */
@NullMarked
package restate.ledger;

import org.jspecify.annotations.NullMarked;
