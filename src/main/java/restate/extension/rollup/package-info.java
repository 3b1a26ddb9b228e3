/**
 * Windowed aggregates that follow the ledger. Hive computes the windows, and this package decides
 * which to recompute. The result always equals a full recomputation, whatever the triggers. Another
 * job's rows are left out, because restate is not told when they change.
 *
 * <p>Fixed and sliding windows are aligned to the epoch. A row is too late for a window if the
 * window's end plus {@code allowed-lateness} is at or before the watermark of the periods before
 * the row's own. So lateness depends on the periods, and not on the order of runs. For a session,
 * the row's time plus the timeout stands for the end. A row that is in time therefore joins a
 * session that Spark and Beam would have closed.
 *
 * <p>Triggers are evaluated once in a run. {@code on_time} fires even if the result is unchanged,
 * unless a {@code restated} pane takes its place. If the watermark moves back and reaches a
 * window's end again, a changed result fires as {@code late}, even with {@code late: none}. An
 * {@code every} trigger fires when the newest period's end passes a multiple of its length. A
 * {@code when} condition applies to the result if it is valid there, and otherwise to each row. A
 * session that grows or merges is cancelled when its successor fires.
 *
 * <p>Windows that start before the retention cut-off are frozen. A widened column widens its
 * measures, but earlier averages keep their precision until a rebuild. A rollup that leaves the
 * configuration keeps its tables, which erasures still reach. If it returns, it never counts the
 * rows that expired meanwhile.
 */
@NullMarked
package restate.extension.rollup;

import org.jspecify.annotations.NullMarked;
