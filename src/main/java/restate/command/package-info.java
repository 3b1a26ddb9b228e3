/**
 * Wires together the components of one table, and runs commands with them. Each command has its own
 * subpackage.
 */
@NullMarked
package restate.command;

import org.jspecify.annotations.NullMarked;
