package restate.table;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import restate.model.FormerVersions;
import restate.model.Partition;
import restate.model.PeriodId;
import restate.model.Reject;
import restate.model.TableName;
import restate.report.Remainder;
import restate.storage.FileEntry;

/**
 * The files that may keep rows after those have left the table. An erasure and a new mask must
 * reach them too. No change of an earlier attempt may still be running.
 */
public interface OldFiles {
  /** Takes the erased rows out of a data file that no query reads. */
  interface Cleaner {
    /** If the file is not surely orphaned, it may be live, and has no erased row. */
    void clean(FileEntry file, boolean surelyOrphaned);

    /** Notes another program's file if it has an erased row, and leaves it as it is. */
    void search(FileEntry file);
  }

  /**
   * The partitions whose files keep deleted rows until the server has compacted them.
   *
   * @param putOff those that cannot be asked for until an earlier compaction has ended
   */
  record Compactions(List<Partition> partitions, Set<Partition> putOff) {
    public static final Compactions NONE = new Compactions(List.of(), Set.of());
  }

  /**
   * Deletes what interrupted runs have staged or copied, and partitions named for erased values.
   */
  void deleteLeftovers();

  /**
   * Takes the erased values out of the earlier states that a table keeps, if it keeps any, and
   * returns what stays. The current rows and rejects must have lost them already. A dry run changes
   * nothing, and returns what it can tell will stay.
   *
   * @param periods those that have lost records
   */
  default List<Remainder> eraseHistory(Set<PeriodId> periods, Predicate<Reject> hasValue) {
    return List.of();
  }

  /**
   * Has the cleaner visit orphaned files and those in a trash, unless {@link #eraseHistory} leaves
   * none. Returns what was out of reach.
   *
   * @param derived the other tables that were filled from this one
   * @param lastReplaced the last time at which a file with an erased value may have left the table
   */
  default List<Remainder> clean(
      List<TableName> derived, Optional<Instant> lastReplaced, Cleaner cleaner) {
    return List.of();
  }

  /** Asks for the compactions that remove the deleted rows of these periods, if files keep any. */
  default Compactions requestCompactions(Set<PeriodId> periods) {
    return Compactions.NONE;
  }

  /** Waits for the compactions, and returns whether the old files are gone. It needs no lock. */
  default boolean await(Compactions requested, Duration timeout) {
    return true;
  }

  /** Returns a clause for each place that still has replaced files of these versions. */
  List<String> findReplaced(FormerVersions former, List<TableName> derived);

  /**
   * Removes the replaced files of these versions. It may wait, and returns a clause if any stay.
   */
  Optional<String> removeReplaced(FormerVersions former, List<TableName> derived);
}
