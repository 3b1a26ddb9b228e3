/** ORC files as input. */
@NullMarked
package restate.input.orc;

import org.jspecify.annotations.NullMarked;
