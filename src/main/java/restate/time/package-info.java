/** Process time, event hours and durations. Pure values. */
@NullMarked
package restate.time;

import org.jspecify.annotations.NullMarked;
