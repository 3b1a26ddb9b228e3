package restate.extension.rollup;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import restate.ledger.Ledger;
import restate.model.Column;

/**
 * How far one rollup has come.
 *
 * @param inputs stands for the table's columns when Hive typed the rollup's
 * @param columns its keys and then its measures
 * @param perRow whether the condition of its early trigger is about rows, and not about the result
 * @param level null until its tables have been filled
 * @param firing one that has been worked out, and may be only partly published
 */
record RollupState(
    String definition,
    String inputs,
    List<Column> columns,
    boolean perRow,
    Need need,
    @Nullable Progress level,
    @Nullable Firing firing) {

  /** What the next refresh must do. */
  enum Need {
    /** Make its tables anew, and fill them. */
    TABLES,
    EVERY_WINDOW,
    CHANGES
  }

  /**
   * The table as a refresh found it.
   *
   * @param run the last whose changes it holds
   * @param clock the end of the newest period
   */
  record Progress(long run, Duration delay, @Nullable Instant watermark, Instant clock) {}

  /**
   * What lies ready in the state table.
   *
   * @param days those that had windows before, and are replaced
   * @param windows how many rows lie ready
   * @param leftOut how many of the table's were found too late
   */
  record Firing(Progress level, List<String> days, long windows, long leftOut) {}

  RollupState begun(Firing next) {
    return new RollupState(definition, inputs, columns, perRow, need, level, next);
  }

  RollupState reached(Progress reached) {
    return new RollupState(definition, inputs, columns, perRow, Need.CHANGES, reached, null);
  }

  /** Whether a refresh would find nothing to do. */
  boolean isUpToDate(Ledger ledger, Duration delay) {
    return need == Need.CHANGES
        && firing == null
        && level != null
        && level.delay().equals(delay)
        && !ledger.hasVersionsAfter(level.run());
  }
}
