/** Runs tasks as map-only Hadoop jobs on YARN. */
@NullMarked
package restate.stage.yarn;

import org.jspecify.annotations.NullMarked;
