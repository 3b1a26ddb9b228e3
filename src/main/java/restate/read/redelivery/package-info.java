/**
 * Finds rows that are delivered again in another file, from a sample of each file.
 *
 * <p>The samples that show a redelivery are taken while a file is parsed. A row's hash starts with
 * that of its event time, so most rows are left out of the sample without a look at their values.
 *
 * <p>A period's sample has about 65,000 rows, and all rows of a file with up to 128. Columns from
 * {@code $file} and {@code $line} do not count. Where a feed's rows repeat by themselves, the check
 * allows for the overlap that chance gives. Files that {@code land} wrote are never compared,
 * because their offsets already prove them new.
 */
@NullMarked
package restate.read.redelivery;

import org.jspecify.annotations.NullMarked;
