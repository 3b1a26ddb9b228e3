/** Writes typed rows as ORC files for Hive to read. */
@NullMarked
package restate.stage;

import org.jspecify.annotations.NullMarked;
