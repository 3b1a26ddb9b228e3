/** Writes and reads the files in which Kafka records are landed. */
@NullMarked
package restate.format.kafka;

import org.jspecify.annotations.NullMarked;
