/** Keeps the exact bytes of every loaded file, and the rows that were rejected. */
@NullMarked
package restate.input.archive;

import org.jspecify.annotations.NullMarked;
