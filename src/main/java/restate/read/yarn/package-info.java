/** Runs tasks as map-only Hadoop jobs on YARN. */
@NullMarked
package restate.read.yarn;

import org.jspecify.annotations.NullMarked;
