/** Reads Avro container files. */
@NullMarked
package restate.input.avro;

import org.jspecify.annotations.NullMarked;
