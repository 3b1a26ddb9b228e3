/** The cluster route, on which Hive reads simple delimited files in place. */
@NullMarked
package restate.table.route.cluster;

import org.jspecify.annotations.NullMarked;
