/** The steps that evaluate SQL: computed columns, and conditions that drop a record. */
@NullMarked
package restate.rows.compute;

import org.jspecify.annotations.NullMarked;
