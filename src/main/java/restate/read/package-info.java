/**
 * Reads a period's files, checks its rejects against the limit, and writes its rows as ORC by event
 * hour.
 */
@NullMarked
package restate.read;

import org.jspecify.annotations.NullMarked;
