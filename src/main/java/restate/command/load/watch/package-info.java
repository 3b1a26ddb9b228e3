/**
 * {@code load --watch}, which decides when each table is due for an ordinary load.
 *
 * <p>That load reads the configuration, takes the lock and connects anew each time. Between loads,
 * {@code Arrivals} lists landing by the load's own rules, against a ledger that it keeps open, and
 * compares the result with its last one. File events only bring that listing forward, so a lost
 * event costs time and never a file. A {@code Round} carries the three things in which a watcher's
 * load differs: the second for which a file must be unchanged, the refusals that need no second
 * reading, and the request to stop.
 */
@NullMarked
package restate.command.load.watch;

import org.jspecify.annotations.NullMarked;
