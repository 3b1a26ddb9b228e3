/** ORC files as input. */
@NullMarked
package restate.format.orc;

import org.jspecify.annotations.NullMarked;
