/** Counting a period's rows by event hour, and passing them to their files. */
@NullMarked
package restate.read.partition;

import org.jspecify.annotations.NullMarked;
