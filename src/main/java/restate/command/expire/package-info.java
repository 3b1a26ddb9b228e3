/** Retention for the table, the archive and the rejects. */
@NullMarked
package restate.command.expire;

import org.jspecify.annotations.NullMarked;
