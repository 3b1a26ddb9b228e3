/** Writing ORC files, for a table or for an INSERT to read. */
@NullMarked
package restate.datafile.orc;

import org.jspecify.annotations.NullMarked;
