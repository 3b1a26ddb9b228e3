/** Converts each field to its typed value, or says why it cannot be converted. */
@NullMarked
package restate.input.values;

import org.jspecify.annotations.NullMarked;
