/** Which field of a record fills which column: from, join, $rest and ignore-fields. */
@NullMarked
package restate.input.mapping;

import org.jspecify.annotations.NullMarked;
