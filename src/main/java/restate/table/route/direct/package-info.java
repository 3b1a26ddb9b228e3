/** The direct route, on which restate's own ORC files become the partitions. */
@NullMarked
package restate.table.route.direct;

import org.jspecify.annotations.NullMarked;
