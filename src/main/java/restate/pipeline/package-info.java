/** Wires one table's parts together, and offers each feature as a call. */
@NullMarked
package restate.pipeline;

import org.jspecify.annotations.NullMarked;
