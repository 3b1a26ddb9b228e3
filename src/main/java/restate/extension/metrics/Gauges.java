package restate.extension.metrics;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import restate.config.SourceSettings;
import restate.extension.RecentHour;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Timeline;
import restate.ledger.Watermark;
import restate.report.PeriodResult;
import restate.report.RunReport;

/** Collects the gauges that a run reports. */
final class Gauges {
  private final List<Gauge> all = new ArrayList<>();

  /**
   * A gauge. Apart from the prefix, its name is the same in Prometheus and Graphite.
   *
   * @param lag for a gauge of one event hour, that hour's lag. A label for the hour itself would
   *     start a new series every hour.
   */
  record Gauge(String name, String help, double value, @Nullable Long lag) {}

  List<Gauge> all() {
    return all;
  }

  void addRun(RunReport report, Instant started, Instant now) {
    List<PeriodResult> periods = report.summary().periods();
    List<PeriodResult> done =
        periods.stream().filter(one -> one.outcome() != PeriodResult.Outcome.REFUSED).toList();
    long read = sum(done, period -> sum(period.files(), PeriodResult.FileResult::records));
    double seconds = Duration.between(started, now).toMillis() / 1000.0;
    int exitCode = report.failure().map(failure -> failure.code().exitStatus()).orElse(0);
    add("run_end_timestamp_seconds", "When the last run ended.", now.getEpochSecond());
    add("run_duration_seconds", "How long it took.", seconds);
    add("run_exit_code", "Its exit code.", exitCode);
    add("run_rows_read", "Records in the periods that it wrote.", read);
    add("run_rows_loaded", "Rows in those periods.", sum(done, PeriodResult::rows));
    add(
        "run_rows_rejected",
        "Bad rows, also in the periods that it refused.",
        sum(periods, PeriodResult::rejected));
    add("run_rows_dropped", "Records that source.drop left out.", sum(done, PeriodResult::dropped));
    add("run_rows_duplicate", "Records that unique left out.", sum(done, PeriodResult::duplicates));
    add("run_rows_expired", "Rows before the retention cut-off.", sum(done, PeriodResult::expired));
    add("run_periods_loaded", "Periods that it wrote.", done.size());
    add("run_periods_refused", "Periods that it refused.", periods.size() - done.size());
  }

  void addTable(Ledger ledger, Timeline timeline, Duration watermarkDelay, Instant now) {
    List<PeriodSummary> periods = timeline.periods(ledger);
    SourceSettings source = timeline.source();
    long gaps = sum(timeline.gaps(periods), gap -> source.period().count(gap, source.nameZone()));
    add("rows", "Rows in the table.", sum(periods, PeriodSummary::rows));
    add("gaps", "Periods missing between two loaded ones.", gaps);
    add("unfinished_periods", "Periods whose change is unfinished.", ledger.unfinished().size());
    Instant watermark = Watermark.after(periods, watermarkDelay).orElse(null);
    if (watermark != null) {
      long lag = Duration.between(watermark, now).toSeconds();
      add("watermark_timestamp_seconds", "The watermark.", watermark.getEpochSecond());
      add("watermark_lag_seconds", "How far it was behind the clock when the run ended.", lag);
    }
  }

  void addHours(List<RecentHour> hours) {
    long low = hours.stream().filter(RecentHour::lowVolume).count();
    add("low_volume", "Recent event hours with far fewer rows than usual.", low);
    for (RecentHour hour : hours) {
      long lag = hour.lag();
      add("hour_rows", "Rows so far in the event hour at this lag.", hour.rows(), lag);
      add("hour_low_volume", "1 if that is far fewer than usual.", hour.lowVolume() ? 1 : 0, lag);
      add("hour_usual_rows", "The usual final size of such an hour.", hour.usual(), lag);
      add("hour_complete_ratio", "The share of its rows that has arrived.", hour.complete(), lag);
    }
  }

  private void add(String name, String help, Number value) {
    add(name, help, value, null);
  }

  /** Adds a gauge, unless its value is unknown. */
  private void add(String name, String help, @Nullable Number value, @Nullable Long lag) {
    if (value != null) {
      all.add(new Gauge(name, help, value.doubleValue(), lag));
    }
  }

  private static <T> long sum(List<T> items, ToLongFunction<T> value) {
    return items.stream().mapToLong(value).sum();
  }
}
