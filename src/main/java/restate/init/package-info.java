/** Writes a first configuration, from sample files or from a table. */
@NullMarked
package restate.init;

import org.jspecify.annotations.NullMarked;
