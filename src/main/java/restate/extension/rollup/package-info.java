/**
 * Windowed aggregates that follow the ledger. Hive computes the windows, and this package decides
 * which to recompute.
 */
@NullMarked
package restate.extension.rollup;

import org.jspecify.annotations.NullMarked;
