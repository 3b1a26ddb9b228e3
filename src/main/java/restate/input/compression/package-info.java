/** Decompression, with the libraries' own detection and codecs. */
@NullMarked
package restate.input.compression;

import org.jspecify.annotations.NullMarked;
