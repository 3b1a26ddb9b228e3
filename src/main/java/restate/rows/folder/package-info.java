/** The fields that {@code key=value} folders give to the records below them. */
@NullMarked
package restate.rows.folder;

import org.jspecify.annotations.NullMarked;
