/** The commands that decide which files a period holds: load, reprocess, rollback and skip. */
@NullMarked
package restate.command.load;

import org.jspecify.annotations.NullMarked;
