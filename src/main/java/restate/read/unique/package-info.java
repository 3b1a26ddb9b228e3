/** Finding duplicates by key, within a period and across a window of periods. */
@NullMarked
package restate.read.unique;

import org.jspecify.annotations.NullMarked;
