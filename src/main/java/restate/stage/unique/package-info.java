/** Finding duplicates by key, within a period and across a window of periods. */
@NullMarked
package restate.stage.unique;

import org.jspecify.annotations.NullMarked;
