/**
 * The fields that {@code key=value} folders give to the records below them.
 *
 * <p>Escapes are decoded as by Hive, whose default partition is null. A record's own field wins. A
 * folder that only files the data by time, such as {@code hr=10}, stays out of {@code $rest}. A
 * masked or ignored folder is starred out in a {@code $file} column, but the ledger and the reports
 * name files by their real paths.
 */
@NullMarked
package restate.rows.folder;

import org.jspecify.annotations.NullMarked;
