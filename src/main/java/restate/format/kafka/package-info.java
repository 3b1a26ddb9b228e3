/**
 * Writes and reads the files in which Kafka records are landed.
 *
 * <p>Unless the settings name a format, a value's first bytes decide: {@code 00}, or a schema's id
 * in a header, is Confluent's wire format; {@code C3 01} is Avro's single-object encoding; a brace
 * is JSON; anything else is delimited text. A file holds the schemas that were known when it was
 * landed, so a replay needs no registry. JSON is not validated against its schema. For a union of
 * Avro records, the field {@code avro_type} names the value's own record.
 */
@NullMarked
package restate.format.kafka;

import org.jspecify.annotations.NullMarked;
