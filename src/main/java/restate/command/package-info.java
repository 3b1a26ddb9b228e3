/**
 * Wires the parts of one table together, and runs commands with them. Each command has a folder.
 */
@NullMarked
package restate.command;

import org.jspecify.annotations.NullMarked;
