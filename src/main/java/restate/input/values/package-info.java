/** Gives each field its typed value, or says why it has none. */
@NullMarked
package restate.input.values;

import org.jspecify.annotations.NullMarked;
