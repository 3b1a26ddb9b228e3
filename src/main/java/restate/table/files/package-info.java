/**
 * Immutable data files in ordinary partition folders, and the changes that swap them.
 *
 * <p>On the {@code direct} route and the {@code files} layout, every change is a list of swaps: in
 * one partition, these files out and those in. {@code FilePlanner} works them out for loads,
 * replacements and compactions alike. The folders are the only list of files, because a name says
 * which periods a file has, and a merged file's footer has each period's rows. So the ledger needs
 * no list, and a lost ledger can be rebuilt from the table.
 *
 * <p>{@code SwapJournal} makes the swaps:
 *
 * <ol>
 *   <li>The attempt notes them in {@code swaps/} in the state folder, and brings its new files to a
 *       hidden folder under the table's.
 *   <li>After the intent, it renames each partition's new files in, checks the lock, and then takes
 *       the old ones out.
 *   <li>It deletes the hidden folder and the note. Hive then adds and drops partitions to match,
 *       and gathers their statistics.
 * </ol>
 *
 * <p>If the next attempt's fence finds a note, it deletes the hidden folders. No rename of the old
 * attempt can succeed after that. It then looks at each partition that was to get new files for old
 * ones. If all new files are there, it takes out the old ones, and otherwise the new ones. A swap
 * that only adds or only removes files is left to the repetition of its intent, because the note is
 * older than the intent, and the attempt may never have recorded one.
 *
 * <p>restate uses no name twice, so an old attempt that wakes can delete only files that were to go
 * anyway. Hive does use names such as {@code 000000_0} again. Those files are taken out by a rename
 * into the hidden folder, which fails once that folder is gone.
 *
 * <p>A run that wakes may also create a partition's folder before it finds its files gone. The
 * folder stays empty.
 *
 * <p>For a compaction, {@code DueTimes} tells from the ledger where to look, {@code MergePlanner}
 * lists those folders and makes batches, and {@code MergePolicy} chooses files by size. None of
 * them knows Hive. The intent names only the partitions' times, so it has no key's value. Expiry
 * needs no journal, because no later run writes before the cut-off.
 *
 * <p>On S3 a rename is a copy, and the fence waits 5 s for one that is under way.
 * docs/guarantees.md lists the cases that the journal does not cover.
 */
@NullMarked
package restate.table.files;

import org.jspecify.annotations.NullMarked;
