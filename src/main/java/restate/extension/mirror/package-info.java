/**
 * A table that follows the versions which another table, its primary, has committed.
 *
 * <p>A mirror reads the primary's ledger and archive. It takes no lock there, and never connects to
 * the primary's table. It copies only each period's latest version, reads the files with the
 * recorded settings, accepts the rejects that the primary accepted, and numbers its runs and
 * versions by itself. So once promoted, it can roll back only to versions that it copied. It also
 * copies which landing files the primary has dealt with, and its Kafka offsets, so that it loads no
 * file twice after a promotion.
 *
 * <p>Retention is the mirror's own: the primary's expiry removes nothing here, and a period that
 * has expired here is not copied. To begin with recent history, a user loads a range, and lets
 * {@code expire} set the cut-off. Another job's rows in the primary's table are not copied.
 *
 * <p>The mirror's {@code source.drop} applies on top of the primary's, and a changed rule has every
 * period read again. A line that cannot be split into fields meets no rule, and stays a reject.
 * Duplicates are found among the records that are left, so if a key's first record is dropped, the
 * next one stands.
 */
@NullMarked
package restate.extension.mirror;

import org.jspecify.annotations.NullMarked;
