/** Exports each run's metrics to Prometheus and Graphite. */
@NullMarked
package restate.extension.metrics;

import org.jspecify.annotations.NullMarked;
