/** Writes ORC files. */
@NullMarked
package restate.datafile.orc;

import org.jspecify.annotations.NullMarked;
