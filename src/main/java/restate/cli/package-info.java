/** The commands: they parse, call and print. */
@NullMarked
package restate.cli;

import org.jspecify.annotations.NullMarked;
