/**
 * The commit kernel: the run, its transactions, fencing and recovery. It knows no layout, route or
 * extension.
 */
@NullMarked
package restate.commit;

import org.jspecify.annotations.NullMarked;
