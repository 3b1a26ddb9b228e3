/** Which field of a record fills which column: from, join, $rest and ignore-fields. */
@NullMarked
package restate.rows.field;

import org.jspecify.annotations.NullMarked;
