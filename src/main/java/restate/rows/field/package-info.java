/** Matching the fields of records to slots, for one record or for a batch. */
@NullMarked
package restate.rows.field;

import org.jspecify.annotations.NullMarked;
