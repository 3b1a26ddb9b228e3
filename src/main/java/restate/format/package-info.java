/**
 * Bytes to records: compression, encodings and file formats. What a value means is not decided
 * here.
 */
@NullMarked
package restate.format;

import org.jspecify.annotations.NullMarked;
