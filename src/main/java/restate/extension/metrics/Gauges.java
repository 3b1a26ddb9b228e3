package restate.extension.metrics;

import static java.util.Comparator.comparing;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;
import restate.config.SourceSettings;
import restate.error.Wording;
import restate.extension.MissingSender;
import restate.extension.RecentHour;
import restate.ledger.Findings;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Timeline;
import restate.ledger.Watermark;
import restate.report.PeriodResult;
import restate.report.RunReport;

/** Collects the gauges of one report. */
final class Gauges {
  /** Each sender that is named starts new series. */
  static final int MOST_SENDERS = 20;

  private final List<Gauge> all = new ArrayList<>();
  private final Instant now;

  /**
   * One value of a metric.
   *
   * @param of the value of the metric's label, or empty if it has none
   */
  record Gauge(Metric metric, String of, double value) {}

  Gauges(Instant now) {
    this.now = now;
  }

  List<Gauge> all() {
    return all;
  }

  Instant now() {
    return now;
  }

  void addCommand(String command, RunReport report) {
    add(Metric.COMMAND_END_TIMESTAMP_SECONDS, command, now.getEpochSecond());
    add(Metric.COMMAND_EXIT_CODE, command, exitCode(report));
  }

  void addRun(RunReport report, Instant started) {
    List<PeriodResult> periods = report.summary().periods();
    List<PeriodResult> done =
        periods.stream().filter(one -> one.outcome() != PeriodResult.Outcome.REFUSED).toList();
    long read = sum(done, period -> sum(period.files(), PeriodResult.FileResult::records));
    add(Metric.RUN_END_TIMESTAMP_SECONDS, now.getEpochSecond());
    add(Metric.RUN_DURATION_SECONDS, Duration.between(started, now).toMillis() / 1000.0);
    add(Metric.RUN_EXIT_CODE, exitCode(report));
    add(Metric.RUN_ROWS_READ, read);
    add(Metric.RUN_ROWS_LOADED, sum(done, PeriodResult::rows));
    add(Metric.RUN_ROWS_REJECTED, sum(periods, PeriodResult::rejected));
    add(Metric.RUN_ROWS_DROPPED, sum(done, PeriodResult::dropped));
    add(Metric.RUN_ROWS_DUPLICATE, sum(done, PeriodResult::duplicates));
    add(Metric.RUN_ROWS_EXPIRED, sum(done, PeriodResult::expired));
    add(Metric.RUN_PERIODS_LOADED, done.size());
    add(Metric.RUN_PERIODS_REFUSED, periods.size() - done.size());
  }

  void addTable(Ledger ledger, Timeline timeline, Duration watermarkDelay) {
    List<PeriodSummary> periods = timeline.periods(ledger);
    SourceSettings source = timeline.source();
    long gaps = sum(timeline.gaps(periods), gap -> source.period().count(gap, source.nameZone()));
    add(Metric.ROWS, sum(periods, PeriodSummary::rows));
    add(Metric.GAPS, gaps);
    add(Metric.REFUSED_PERIODS, ledger.refusals().size());
    add(Metric.REFUSED_FILES, ledger.files().strays().size());
    add(Metric.PENDING_PERIODS, ledger.files().pending().size());
    add(
        Metric.UNFINISHED_PERIODS,
        ImmutableSet.copyOf(Iterables.concat(ledger.unfinished(), ledger.settings().unchecked()))
            .size());
    add(Metric.UNFINISHED_UPKEEP, ledger.maintenance().unfinishedWork().size());
    add(Metric.DIFFERENCES, Findings.standing(ledger).size());
    Instant watermark = Watermark.after(periods, watermarkDelay).orElse(null);
    if (watermark != null) {
      add(Metric.WATERMARK_TIMESTAMP_SECONDS, watermark.getEpochSecond());
      add(Metric.WATERMARK_LAG_SECONDS, Duration.between(watermark, now).toSeconds());
    }
  }

  /** The label is the lag, since one for the hour itself would start a new series every hour. */
  void addHours(List<RecentHour> hours) {
    add(Metric.LOW_VOLUME, hours.stream().filter(RecentHour::lowVolume).count());
    for (RecentHour hour : hours) {
      String lag = Long.toString(hour.lag());
      add(Metric.HOUR_ROWS, lag, hour.rows());
      add(Metric.HOUR_LOW_VOLUME, lag, hour.lowVolume() ? 1 : 0);
      add(Metric.HOUR_USUAL_ROWS, lag, hour.usual());
      add(Metric.HOUR_COMPLETE_RATIO, lag, hour.complete());
    }
  }

  /**
   * Takes the largest senders first. One that has been missing twice counts from the first time.
   */
  void addSenders(List<MissingSender> senders, ZoneId nameZone) {
    Map<String, MissingSender> byName = new LinkedHashMap<>();
    BinaryOperator<MissingSender> earlier = BinaryOperator.minBy(comparing(MissingSender::since));
    senders.stream()
        .filter(MissingSender::overdue)
        .forEach(sender -> byName.merge(Wording.printable(sender.name()), sender, earlier));
    add(Metric.MISSING_SENDERS, byName.size());
    for (Map.Entry<String, MissingSender> one : Iterables.limit(byName.entrySet(), MOST_SENDERS)) {
      long since = one.getValue().since().start(nameZone).getEpochSecond();
      add(Metric.SENDER_MISSING_SINCE_TIMESTAMP_SECONDS, one.getKey(), since);
      add(Metric.SENDER_MISSING_RATIO, one.getKey(), one.getValue().share());
    }
  }

  private void add(Metric metric, Number value) {
    add(metric, "", value);
  }

  /** Adds a gauge, unless its value is unknown. */
  private void add(Metric metric, String of, @Nullable Number value) {
    if (value != null) {
      all.add(new Gauge(metric, of, value.doubleValue()));
    }
  }

  private static int exitCode(RunReport report) {
    return report.failure().map(failure -> failure.code().exitStatus()).orElse(0);
  }

  private static <T> long sum(List<T> items, ToLongFunction<T> value) {
    return items.stream().mapToLong(value).sum();
  }
}
