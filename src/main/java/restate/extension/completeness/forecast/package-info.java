/** The arithmetic of the estimate. It sees only counts, and knows nothing of the ledger. */
@NullMarked
package restate.extension.completeness.forecast;

import org.jspecify.annotations.NullMarked;
