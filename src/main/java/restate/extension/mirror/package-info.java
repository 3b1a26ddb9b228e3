/** A table that follows the versions which another table, its primary, has committed. */
@NullMarked
package restate.extension.mirror;

import org.jspecify.annotations.NullMarked;
