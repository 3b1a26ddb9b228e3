/**
 * A Hive table's session, layout, staging and fence.
 *
 * <p>An attempt registers its Hive session handle in {@code sessions/}, where only its owner can
 * read it, and the next attempt ends that session. Hive's locks only put statements in order, so a
 * frozen client that wakes would still get its turn, and would drop the newer rows. For a statement
 * whose session cannot be ended, writers turn on {@code hive.txn.ext.locking.enabled} and {@code
 * hive.txn.xlock.mergeinsert}, and every statement has a timeout.
 *
 * <p>If the server takes no locks, the next attempt waits 5 s after ending the old session. If it
 * cannot end the session, because that is another user's or on another instance, it waits until the
 * old statement's timeout is up.
 *
 * <p>Each attempt has its own staging folder and temporary table. Old folders and sessions are
 * listed before the lock is checked, and removed after that.
 */
@NullMarked
package restate.table.hive.core;

import org.jspecify.annotations.NullMarked;
