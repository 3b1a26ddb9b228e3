/** Merges small files. */
@NullMarked
package restate.command.compact;

import org.jspecify.annotations.NullMarked;
