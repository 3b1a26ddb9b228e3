/** Estimates from the ledger alone how complete each event hour is, and gates readers on that. */
@NullMarked
package restate.extension.completeness;

import org.jspecify.annotations.NullMarked;
