package restate.command.status;

import java.util.List;
import java.util.Optional;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;

/**
 * A finding that small files have become a problem, estimated from the ledger without Hive.
 *
 * @param files roughly how many were written (since the last compaction, if the layout is acid)
 */
public record SmallFiles(long files, long perEventHour, String advice) {
  private static final int FEWEST_FILES = 100;
  private static final int FEWEST_PER_HOUR = 10;

  /** A file with this many rows does not count as small. */
  private static final long MANY_ROWS = 500_000;

  static Optional<SmallFiles> of(Ledger ledger, List<PeriodSummary> periods) {

    boolean mergeable = isMergeable(ledger);
    long files = 0;
    long rows = 0;
    long counted = 0;
    int widest = 0;
    int widestOfRun = 0;
    long run = 0;
    for (PeriodSummary period : periods) {
      if (period.rows() > 0
          && !(mergeable && ledger.maintenance().isCompactedSince(period.run()))) {
        // One MERGE writes one file for each event hour, however many periods it loads.
        widestOfRun = mergeable && period.run() == run ? widestOfRun : 0;
        files += Math.max(period.eventHours() - widestOfRun, 0);
        widestOfRun = Math.max(widestOfRun, period.eventHours());
        widest = Math.max(widest, period.eventHours());
        run = period.run();
        rows += period.rows();
        counted++;
      }
    }
    if (files < FEWEST_FILES || rows / files >= MANY_ROWS) {
      return Optional.empty();
    }
    Entry.Bound bound = ledger.binding().orElseThrow();
    long hours = counted * bound.period().minutes() * 60 / bound.grain().seconds();
    long perHour = files / Math.max(widest, hours);
    if (perHour < (mergeable ? FEWEST_PER_HOUR / 2 : FEWEST_PER_HOUR)) {
      return Optional.empty();
    }
    String advice =
        mergeable
            ? "Merge them: restate compact"
            : "Each is a partition, which restate compact cannot merge with another. With layout: acid it can: fill a new table by restate adopt --from-table. Or set retention.table.";
    return Optional.of(new SmallFiles(files, perHour, advice));
  }

  /** Returns whether compaction can merge the files of different periods. */
  static boolean isMergeable(Ledger ledger) {
    return ledger.binding().filter(table -> !table.layout().isPartitionedByPeriod()).isPresent();
  }
}
