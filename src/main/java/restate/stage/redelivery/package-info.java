/** Finds rows that are delivered again in another file, from a sample of each file. */
@NullMarked
package restate.stage.redelivery;

import org.jspecify.annotations.NullMarked;
