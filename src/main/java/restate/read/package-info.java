/**
 * Turning the files of a period into data files, and into the version that describes them.
 *
 * <p>Where the table can keep a period's files, {@code StragglerReader} reads only the new ones and
 * adds their counts to the current version. The result is the version that reading every file would
 * give, so a recovery, which always reads every file, reaches the same one. Three stored things
 * stand in for the old files:
 *
 * <ul>
 *   <li>The samples in {@code samples/}: Finding a redelivery, and counting the period's
 *       partitions.
 *   <li>The list of rejects: Merging the new rejects in, by file name.
 *   <li>The keys in {@code keys/}: Finding the duplicates, with {@code unique}.
 * </ul>
 *
 * <p>The name of a samples file is a checksum of the version, the table's columns, and the size and
 * mark of change of each archived copy. So finding that file also shows that the old files would
 * still give the version. If it is missing or damaged, the old files are checksummed and read once,
 * with no rows written. The period is replaced whole only if they then give other rows.
 *
 * <p>A record's place among duplicates goes by file name, and the stored keys do not say which file
 * had a key first. That matters when a straggler's name sorts before a loaded file's and it has
 * duplicates. restate then reads the keys of all the period's files, to see whether a row is
 * displaced.
 */
@NullMarked
package restate.read;

import org.jspecify.annotations.NullMarked;
