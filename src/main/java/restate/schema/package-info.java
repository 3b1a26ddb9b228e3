/** Tables, columns and their types. Pure values. */
@NullMarked
package restate.schema;

import org.jspecify.annotations.NullMarked;
