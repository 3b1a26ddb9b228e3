/**
 * The interfaces through which an extension adds to restate. Each extension has its own package,
 * and uses no other extension.
 *
 * <p>Rollups, the Delta copy and the markers follow the ledger at the end of a run, under its lock.
 * Rollups and the Delta copy record in the ledger the last run that they include. So any later run
 * can catch them up, and a run with nothing to do needs no connection. Kafka's offsets are in the
 * ledger too.
 *
 * <p>An export keeps the same fact in its database, in the transaction that changes the rows, and
 * the ledger only repeats it. It compares the two tables rather than replaying panes, so one piece
 * of code sends changes, verifies and repairs, whatever the rollup's triggers. A mirror is only
 * another {@code FileSelector}. It compares the contents of versions rather than their numbers,
 * which lets a former primary follow its successor without copying everything again.
 */
@NullMarked
package restate.extension;

import org.jspecify.annotations.NullMarked;
