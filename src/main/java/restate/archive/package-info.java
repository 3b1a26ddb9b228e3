/** Keeps the exact bytes of every loaded file, and the rows that were rejected. */
@NullMarked
package restate.archive;

import org.jspecify.annotations.NullMarked;
