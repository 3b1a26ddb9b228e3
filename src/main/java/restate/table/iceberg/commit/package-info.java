/**
 * Changes an Iceberg table atomically, and fences off earlier attempts.
 *
 * <p>On Iceberg, a batch is one snapshot, and {@code Committer} makes every commit in the same way:
 *
 * <ol>
 *   <li>It reads the table's metadata, and applies the whole change to a draft of it in memory. The
 *       counts are proved on that draft.
 *   <li>It checks the lock, and that the metadata still has this ledger's id and position.
 *   <li>It asks the catalog to swap that very metadata for the draft.
 * </ol>
 *
 * <p>Iceberg's own retries are not used, because they rebase a change without asking whether the
 * run still has its lock. After a conflict, restate works the change out again from the new
 * metadata. So it needs none of Iceberg's validation, and another engine's compaction or delete
 * only costs another try. If a replaced period has new files by then, restate first archives their
 * changed rows and records the intent again. After an unknown outcome, it first looks for the
 * commit's id in the property {@code restate.commit}.
 *
 * <p>An attempt leaves a note in {@code attempts/} in the state folder before it writes a file. If
 * the next attempt's fence finds a note, it adds an empty snapshot, on which any request of the old
 * attempt fails. Only then does the fence delete those of the old attempt's files that no snapshot
 * has. An attempt that fails does the same for itself, once the table has a newer snapshot than its
 * last request's base. It trusts no refusal, since a client or a proxy may have sent the request
 * twice.
 *
 * <p>A REST catalog compares only the current snapshot, and would apply a late change of properties
 * over a newer owner or position. So a change of properties or columns adds an empty snapshot too.
 * A take-over has no notes to go by. It adds one to both tables, and writes the rejects of its
 * versions again, because a lost run may have stopped between its two commits.
 *
 * <p>On a local disk, each new file and its folders are synced before the swap, so the table
 * survives a power cut.
 *
 * <p>A run that is killed after its note is gone, because it woke from a freeze or the state folder
 * was lost, leaves files that no snapshot has. If two runs create the table at once, one fails and
 * leaves a metadata file.
 *
 * <p>A commit that drops snapshots first names them in a note in {@code expired-snapshots/}. {@code
 * ExpiredFiles} later compares the note with the table as it is then, and deletes what only the
 * missing snapshots had: data files, then manifests, then manifest lists. So a failed commit
 * deletes nothing, and after a kill the next run finds the rest. Paths are compared with links
 * resolved, and without their scheme.
 *
 * <p>Of the current snapshot's ancestors, restate drops only the oldest. Iceberg up to 1.9 takes a
 * snapshot before a gap for one that was rolled back, and on expiring it deletes the files that it
 * added, even live ones. Only a tag or a branch keeps a snapshot before a gap, as in any expiry.
 */
@NullMarked
package restate.table.iceberg.commit;

import org.jspecify.annotations.NullMarked;
