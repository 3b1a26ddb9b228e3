/** Reads Avro container files. */
@NullMarked
package restate.format.avro;

import org.jspecify.annotations.NullMarked;
