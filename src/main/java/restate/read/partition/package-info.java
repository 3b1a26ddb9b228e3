/** Sorts rows by event hour, and counts them. */
@NullMarked
package restate.read.partition;

import org.jspecify.annotations.NullMarked;
