/** Drains a Kafka topic into landing files. The ledger holds the offsets, and Kafka none. */
@NullMarked
package restate.extension.kafka;

import org.jspecify.annotations.NullMarked;
