/** Protocol Buffers. */
@NullMarked
package restate.input.protobuf;

import org.jspecify.annotations.NullMarked;
