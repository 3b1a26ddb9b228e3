/** The cluster route, on which Hive reads simple delimited files where they lie. */
@NullMarked
package restate.table.route.cluster;

import org.jspecify.annotations.NullMarked;
