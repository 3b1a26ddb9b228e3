/** Works out the names and types of columns from the fields of records. */
@NullMarked
package restate.rows.infer;

import org.jspecify.annotations.NullMarked;
