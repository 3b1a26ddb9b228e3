/** Protocol Buffers. */
@NullMarked
package restate.format.protobuf;

import org.jspecify.annotations.NullMarked;
