/**
 * Finds the records that have erased values, and writes archived files again without them.
 *
 * <p>A row is judged by its column. A reject's fields may be askew, so it goes if it has a value
 * anywhere as a whole word. A value of under six characters is too common for that, and counts only
 * in the column's own field if the reject has one. A reject that a reprocess has since loaded is
 * judged as a row. A record that {@code source.drop} left out is judged by its column or, if it has
 * none, by any value of six characters or more.
 *
 * <p>A value of three characters or more also leaves titles, comments, envelopes and binary
 * metadata, and one of six or more leaves the names inside a gzip, zip or tar file. If the column
 * comes from an envelope, all the records under that field go.
 *
 * <p>The other records keep their values, their order and their {@code $line}, and the dialect that
 * was detected in the whole file still holds. So replays work as before. A file keeps its format,
 * but not always its packing. Compressed text becomes gzip, and Parquet and ORC get Snappy. A zip
 * or tar file becomes a zip of its data files alone. A SequenceFile loses its keys, and a binary
 * file its producer's metadata. In binary formats and JSON arrays, the numbers of later rejects
 * move up.
 *
 * <p>Every later file is searched before it gets its name in the archive. One that cannot be read,
 * and that may have a value, is refused and not archived.
 */
@NullMarked
package restate.archive.erasure;

import org.jspecify.annotations.NullMarked;
