package restate.extension.rollup;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.commit.Run;
import restate.ledger.Ledger;
import restate.model.Column;
import restate.model.Omittable;

/**
 * How far one rollup has come.
 *
 * @param inputs a checksum of the table's columns at the time when Hive inferred the rollup's types
 * @param columns the rollup's keys and then its measures
 * @param perRow whether the early trigger's condition applies to rows, rather than to the result
 * @param level the progress of the last refresh, or null until the tables have been filled
 * @param firing a firing that has been computed, and may be only partly published
 * @param erasures how many of the ledger's erasures its tables have been cleaned of
 */
record RollupState(
    String definition,
    String inputs,
    List<Column> columns,
    boolean perRow,
    Need need,
    @Nullable Progress level,
    @Nullable Firing firing,
    @Omittable int erasures) {

  /** What the next refresh must do. */
  enum Need {
    /** Create the rollup's tables again, and fill them. */
    TABLES,
    EVERY_WINDOW,
    CHANGES
  }

  /**
   * The state of the table when a refresh read it.
   *
   * @param run the last run whose changes the refresh includes
   * @param clock the end of the newest period
   */
  record Progress(long run, Duration delay, @Nullable Instant watermark, Instant clock) {}

  /**
   * A firing that is prepared in the state table.
   *
   * @param days the days that had windows before, and are replaced
   * @param windows how many rows are prepared
   * @param leftOut how many of the table's rows were found to be too late
   * @param filled the days that have windows afterwards; null in entries of release 0.1.0
   */
  record Firing(
      Progress level,
      List<String> days,
      long windows,
      long leftOut,
      @Omittable @Nullable List<String> filled) {}

  /** Records this as the rollup's state. If it is {@code purged}, exports compare every row. */
  void recordIn(Run run, String rollup, boolean purged) {
    run.record(new RollupLedger.RollupEntry(run.stamp(), rollup, this, purged));
  }

  RollupState begun(Firing next) {
    return new RollupState(definition, inputs, columns, perRow, need, level, next, erasures);
  }

  RollupState reached(Progress reached) {
    return new RollupState(
        definition, inputs, columns, perRow, Need.CHANGES, reached, null, erasures);
  }

  RollupState cleanedOf(int count) {
    return new RollupState(definition, inputs, columns, perRow, need, level, firing, count);
  }

  /** Returns whether a refresh would find nothing to do. */
  boolean isUpToDate(Ledger ledger, Duration delay) {
    return need == Need.CHANGES
        && firing == null
        && level != null
        && level.delay().equals(delay)
        && erasures == ledger.erasures().count()
        && !ledger.scans().hasVersionsAfter(level.run());
  }
}
