/** How complete each event hour is, from the ledger alone, and the gates that rest on it. */
@NullMarked
package restate.extension.completeness;

import org.jspecify.annotations.NullMarked;
