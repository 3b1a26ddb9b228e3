/** A run's figures, for Prometheus and Graphite. */
@NullMarked
package restate.extension.metrics;

import org.jspecify.annotations.NullMarked;
