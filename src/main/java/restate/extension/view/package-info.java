/** A view of the table that analysts can filter by a date or a timestamp. */
@NullMarked
package restate.extension.view;

import org.jspecify.annotations.NullMarked;
