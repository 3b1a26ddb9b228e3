/** Immutable data files in ordinary partition folders, and the changes that swap them. */
@NullMarked
package restate.table.files;

import org.jspecify.annotations.NullMarked;
