/**
 * Decompression, with the libraries' own detection and codecs.
 *
 * <p>A codec is known by its first bytes. Hadoop's block formats have none, so the name must end in
 * {@code snappy} or {@code .lz4}. The limit on expansion applies only to new files, so that a
 * rollback or a recovery can always read what was loaded.
 */
@NullMarked
package restate.format.compression;

import org.jspecify.annotations.NullMarked;
