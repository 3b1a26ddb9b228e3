/**
 * The commands. Each parses its flags, calls the code that does the work, and prints the result.
 */
@NullMarked
package restate.cli;

import org.jspecify.annotations.NullMarked;
