/**
 * Replaces periods in an Iceberg table.
 *
 * <p>Data files are written in the table's folder under their final names, so S3 copies nothing. A
 * path names the attempt and the period ({@code OwnFiles}), and has no value of a row. The version
 * is in the snapshot's summary, as it is not settled until the files are written. A new file has
 * one period, one event hour and one partition of the table's spec ({@code TransformKeys}), so its
 * metrics give the ledger's counts. A file that restate has merged has each period's count in its
 * footer. Any other that mixes periods or hours, or that has delete files, is read to be counted. A
 * file is written again when one of its periods is replaced.
 */
@NullMarked
package restate.table.iceberg.load;

import org.jspecify.annotations.NullMarked;
