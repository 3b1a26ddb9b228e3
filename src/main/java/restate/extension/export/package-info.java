/**
 * Keeps a table in a serving database equal to a rollup, through JDBC.
 *
 * <p>A run compares the two tables, by 64-bit hashes of their rows, on the days on which the rollup
 * has changed. One transaction then deletes, inserts and replaces the table's row in {@code
 * restate_exports}. That row is replaced only if it is as the run found it, so a run that is
 * repeated, or that wakes after a newer one, changes nothing. An export that is behind does not
 * hold {@code wait}.
 *
 * <p>The table is checked before each export, since its owner may have made or altered it. A value
 * that it cannot keep exactly is the configuration's fault, and nothing of that run is sent.
 */
@NullMarked
package restate.extension.export;

import org.jspecify.annotations.NullMarked;
