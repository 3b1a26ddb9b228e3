/** Builds the ledger from a table that was filled by other means. */
@NullMarked
package restate.command.adopt;

import org.jspecify.annotations.NullMarked;
