/** Records to typed rows or rejects. This is the one judge of what a value means. */
@NullMarked
package restate.read;

import org.jspecify.annotations.NullMarked;
