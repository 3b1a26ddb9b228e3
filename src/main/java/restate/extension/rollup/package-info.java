/** Windowed aggregates that follow the ledger. Hive computes them, and this says which to redo. */
@NullMarked
package restate.extension.rollup;

import org.jspecify.annotations.NullMarked;
