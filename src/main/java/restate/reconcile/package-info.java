/** Compares the table's rows with the archive, and archives those that no file gives. */
@NullMarked
package restate.reconcile;

import org.jspecify.annotations.NullMarked;
