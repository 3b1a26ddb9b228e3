/**
 * Protocol Buffers.
 *
 * <p>An unset field that tracks presence gives its declared default or null, and any other gives
 * zero, false or empty. An enum gives its name, or its number if the descriptor lacks it. {@code
 * Timestamp}, the wrappers, {@code Struct} and {@code Value} give the value that they stand for. A
 * field that the descriptor lacks is named by its number, as {@code #9}. A descriptor set may leave
 * out Google's and Confluent's well-known files, as Confluent's serializer does.
 */
@NullMarked
package restate.format.protobuf;

import org.jspecify.annotations.NullMarked;
