/** Holds old files and versions to the table's present masks and ignored fields. */
@NullMarked
package restate.input.privacy;

import org.jspecify.annotations.NullMarked;
