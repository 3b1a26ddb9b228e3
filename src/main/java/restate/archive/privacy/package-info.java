/** Holds old files and versions to the table's present masks and ignored fields. */
@NullMarked
package restate.archive.privacy;

import org.jspecify.annotations.NullMarked;
