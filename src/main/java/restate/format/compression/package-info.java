/** Decompression, with the libraries' own detection and codecs. */
@NullMarked
package restate.format.compression;

import org.jspecify.annotations.NullMarked;
