/** Finds rows that are delivered again in another file, from a sample of each file. */
@NullMarked
package restate.read.redelivery;

import org.jspecify.annotations.NullMarked;
