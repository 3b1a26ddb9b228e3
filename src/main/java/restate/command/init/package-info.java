/** Writes a first configuration, from sample files or from a table. */
@NullMarked
package restate.command.init;

import org.jspecify.annotations.NullMarked;
