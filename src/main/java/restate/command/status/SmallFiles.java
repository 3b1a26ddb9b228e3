package restate.command.status;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.google.common.math.LongMath;
import java.math.RoundingMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import restate.config.RouteName;
import restate.config.TableSettings;
import restate.ledger.Entry;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Watermark;
import restate.model.PartitionSpec;

/**
 * A finding that small files have become a problem, estimated from the ledger without Hive. The
 * ledger has no values of column keys, so a table with such keys has more.
 *
 * @param files roughly how many there are or, if they are mergeable, how many await compaction
 */
public record SmallFiles(
    long files, long perEventHour, String advice, @JsonIgnore boolean mergeable) {
  private static final int FEWEST_FILES = 100;
  private static final int FEWEST_TOGETHER = 10;

  /** A file with this many rows does not count as small. */
  private static final long MANY_ROWS = 500_000;

  private static final String MERGE = "Merge them: restate compact";
  private static final String MIGRATE =
      "Each is a partition, which restate compact cannot merge with another. With layout: files or acid it can: fill a new table by restate adopt --from-table. Or set retention.table.";

  static Optional<SmallFiles> of(
      Ledger ledger, TableSettings settings, List<PeriodSummary> periods) {
    return ledger.binding().flatMap(table -> new Estimate(ledger, table, settings).of(periods));
  }

  private record Estimate(Ledger ledger, Entry.Bound table, TableSettings settings) {
    Optional<SmallFiles> of(List<PeriodSummary> periods) {
      List<PeriodSummary> filled = periods.stream().filter(period -> period.rows() > 0).toList();
      if (!table.layout().isPartitionedByPeriod()) {
        List<PeriodSummary> due = due(filled);
        return judge(
            due, table.layout().hasOwnFiles() ? loaded(due) + stragglers(due) : merged(due), true);
      }
      List<PeriodSummary> fresh = filled.stream().filter(this::isFresh).toList();
      return judge(fresh, settings.route() == RouteName.DIRECT ? stragglers(fresh) : 0, true)
          .or(() -> judge(filled, loaded(filled), false));
    }

    private Optional<SmallFiles> judge(List<PeriodSummary> periods, long files, boolean mergeable) {
      long rows = periods.stream().mapToLong(PeriodSummary::rows).sum();
      if (files < FEWEST_FILES || rows / files >= MANY_ROWS) {
        return Optional.empty();
      }
      long hours =
          Math.max(
              periods.stream().mapToLong(PeriodSummary::eventHours).max().orElseThrow(),
              (long) periods.size() * table.period().minutes() * 60 / table.grain().seconds());
      long together = files / partitions(hours);
      return together < (mergeable ? FEWEST_TOGETHER / 2 : FEWEST_TOGETHER)
          ? Optional.empty()
          : Optional.of(
              new SmallFiles(
                  files, Math.max(files / hours, 1), mergeable ? MERGE : MIGRATE, mergeable));
    }

    /** Returns the periods whose files a compaction would look at. */
    private List<PeriodSummary> due(List<PeriodSummary> periods) {
      PartitionSpec keys = table.keys();
      if (keys.precision() == 0 || keys.precision() == table.grain().digits()) {
        return periods.stream().filter(this::isFresh).toList();
      }
      // A partition of a day or more gathers many files before the watermark passes it.
      Optional<String> open =
          Watermark.after(periods, settings.watermarkDelay())
              .map(time -> keys.timeOf(table.grain().hourAt(table.grain().index(time))));
      Optional<String> wasOpen =
          Optional.ofNullable(ledger.maintenance().compacted())
              .map(Entry.Compacted::below)
              .map(keys::timeOf);
      return periods.stream()
          .filter(period -> startsBefore(period, open))
          .filter(period -> isFresh(period) || !startsBefore(period, wasOpen))
          .toList();
    }

    private boolean startsBefore(PeriodSummary period, Optional<String> time) {
      String first = table.keys().timeOf(requireNonNull(period.oldestEventHour()));
      return time.filter(later -> first.compareTo(later) < 0).isPresent();
    }

    private boolean isFresh(PeriodSummary period) {
      return !ledger.maintenance().isCompactedSince(period.run());
    }

    private long loaded(List<PeriodSummary> periods) {
      return periods.stream().mapToLong(period -> partitions(period.eventHours())).sum();
    }

    /** A version that brought no new file has replaced the period's data files. */
    private static long stragglers(List<PeriodSummary> periods) {
      return periods.stream()
          .mapToLong(period -> Math.max(Math.min(period.version(), period.files()) - 1, 0))
          .sum();
    }

    /** One MERGE writes one file for each partition, however many periods it loads. */
    private long merged(List<PeriodSummary> periods) {
      Map<Long, Long> byRun = new HashMap<>();
      periods.forEach(
          period -> byRun.merge(period.run(), partitions(period.eventHours()), Math::max));
      return byRun.values().stream().mapToLong(Long::longValue).sum();
    }

    /** Returns over how many partitions this many consecutive event hours spread. */
    private long partitions(long hours) {
      long days =
          switch (table.keys().precision()) {
            case 0 -> Integer.MAX_VALUE;
            case 4 -> 365;
            case 6 -> 30;
            case 8 -> 1;
            default -> 0;
          };
      long each = Math.max(TimeUnit.DAYS.toSeconds(days) / table.grain().seconds(), 1);
      return LongMath.divide(hours, each, RoundingMode.CEILING);
    }
  }
}
