/** {@code load --watch}, which decides when each table is due for an ordinary load. */
@NullMarked
package restate.command.load.watch;

import org.jspecify.annotations.NullMarked;
