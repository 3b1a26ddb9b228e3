/** Finds the records that have erased values, and writes archived files again without them. */
@NullMarked
package restate.archive.erasure;

import org.jspecify.annotations.NullMarked;
