/**
 * Starts, finds and stops the local Hive.
 *
 * <p>Commands that start at the same time share one server. It stops after {@code restate.idle}
 * seconds without a connection, unless it is compacting, which it does only on request. It has no
 * YARN, so {@code KILL QUERY} does not work.
 */
@NullMarked
package restate.local;

import org.jspecify.annotations.NullMarked;
