/** Drains a Kafka topic into landing files. Offsets are kept in the ledger, not in Kafka. */
@NullMarked
package restate.extension.kafka;

import org.jspecify.annotations.NullMarked;
