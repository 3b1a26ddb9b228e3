/** Time, sleep and randomness, which a simulation can replace. */
@NullMarked
package restate.platform;

import org.jspecify.annotations.NullMarked;
