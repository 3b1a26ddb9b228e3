/** Adds the fields that folder names give. */
@NullMarked
package restate.rows.folder;

import org.jspecify.annotations.NullMarked;
