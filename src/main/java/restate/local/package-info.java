/** Starts, finds and stops the local Hive. */
@NullMarked
package restate.local;

import org.jspecify.annotations.NullMarked;
