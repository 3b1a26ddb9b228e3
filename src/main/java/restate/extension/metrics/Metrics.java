package restate.extension.metrics;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import restate.config.SourceSettings;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.RecentHour;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.ledger.PeriodSummary;
import restate.ledger.Watermark;
import restate.report.PeriodResult;
import restate.report.RunReport;

/**
 * Reports metrics for every writing command except {@code land}. A failure here is only a warning.
 */
final class Metrics {
  private Metrics() {}

  /**
   * A gauge. Apart from the prefix, its name is the same in Prometheus and Graphite.
   *
   * @param lag for a gauge of one event hour, that hour's lag. A label for the hour itself would
   *     start a new series every hour.
   */
  record Gauge(String name, String help, double value, OptionalLong lag) {
    Gauge(String name, String help, double value) {
      this(name, help, value, OptionalLong.empty());
    }
  }

  /** Publishes the metrics of a run that has ended, whether or not it succeeded. */
  static void publish(
      TableContext workspace, MetricsSettings wanted, RunReport report, Instant started) {

    TableSettings settings = workspace.settings();

    // A run that found the table locked has nothing to report, and would hide the holder's metrics.
    if (report.failure().filter(failure -> failure.code() == ErrorCode.LOCKED).isPresent()) {
      return;
    }
    Instant now = workspace.clock().instant();
    List<Gauge> gauges = new ArrayList<>(ofRun(report, started, now));
    quietly(
        "work out the table's metrics",
        report,
        () -> {
          Ledger ledger = workspace.ledgers().open();
          gauges.addAll(ofTable(workspace, ledger, now));
          gauges.addAll(ofHours(workspace.recentHours(ledger)));
        });
    wanted
        .prometheus()
        .ifPresent(
            file ->
                quietly(
                    "write metrics to " + file,
                    report,
                    () -> Exporters.prometheus(workspace.open(file), settings.name(), gauges)));
    wanted
        .graphite()
        .ifPresent(
            server ->
                quietly(
                    "send metrics to " + server,
                    report,
                    () ->
                        Exporters.graphite(
                            server, wanted.prefix() + "." + settings.name(), gauges, now)));
  }

  private static List<Gauge> ofRun(RunReport report, Instant started, Instant now) {
    Map<Boolean, List<PeriodResult>> refused =
        report.summary().periods().stream()
            .collect(
                Collectors.partitioningBy(
                    period -> period.outcome() == PeriodResult.Outcome.REFUSED));
    List<PeriodResult> done = requireNonNull(refused.get(false));
    long loaded = done.stream().mapToLong(PeriodResult::rows).sum();
    long rejected = report.summary().periods().stream().mapToLong(PeriodResult::rejected).sum();
    return List.of(
        new Gauge(
            "run_end_timestamp_seconds", "When the last run ended.", (double) now.getEpochSecond()),
        new Gauge(
            "run_duration_seconds",
            "How long it took.",
            Duration.between(started, now).toMillis() / 1000.0),
        new Gauge(
            "run_exit_code",
            "Its exit code.",
            report.failure().map(failure -> failure.code().exitStatus()).orElse(0)),
        new Gauge(
            "run_rows_read",
            "Records in the periods that it wrote.",
            (double)
                done.stream()
                    .flatMap(period -> period.files().stream())
                    .mapToLong(PeriodResult.FileResult::records)
                    .sum()),
        new Gauge("run_rows_loaded", "Rows in those periods.", (double) loaded),
        new Gauge(
            "run_rows_rejected",
            "Bad rows, also in the periods that it refused.",
            (double) rejected),
        new Gauge(
            "run_rows_dropped",
            "Records that source.drop left out.",
            (double) done.stream().mapToLong(PeriodResult::dropped).sum()),
        new Gauge(
            "run_rows_duplicate",
            "Records that unique left out.",
            (double) done.stream().mapToLong(PeriodResult::duplicates).sum()),
        new Gauge(
            "run_rows_expired",
            "Rows before the retention cut-off.",
            (double) done.stream().mapToLong(PeriodResult::expired).sum()),
        new Gauge("run_periods_loaded", "Periods that it wrote.", done.size()),
        new Gauge(
            "run_periods_refused",
            "Periods that it refused.",
            requireNonNull(refused.get(true)).size()));
  }

  private static List<Gauge> ofHours(List<RecentHour> hours) {
    List<Gauge> gauges = new ArrayList<>();
    gauges.add(
        new Gauge(
            "low_volume",
            "Recent event hours with far fewer rows than usual.",
            (double) hours.stream().filter(RecentHour::lowVolume).count()));
    for (RecentHour hour : hours) {
      OptionalLong lag = OptionalLong.of(hour.lag());
      gauges.add(
          new Gauge(
              "hour_rows",
              "Rows so far in the event hour at this lag.",
              (double) hour.rows(),
              lag));
      gauges.add(
          new Gauge(
              "hour_low_volume",
              "1 if that is far fewer than usual.",
              hour.lowVolume() ? 1 : 0,
              lag));
      Optional.ofNullable(hour.usual())
          .ifPresent(
              usual ->
                  gauges.add(
                      new Gauge(
                          "hour_usual_rows",
                          "The usual final size of such an hour.",
                          usual.doubleValue(),
                          lag)));
      Optional.ofNullable(hour.complete())
          .ifPresent(
              share ->
                  gauges.add(
                      new Gauge(
                          "hour_complete_ratio",
                          "The share of its rows that has arrived.",
                          share,
                          lag)));
    }
    return gauges;
  }

  private static List<Gauge> ofTable(TableContext workspace, Ledger ledger, Instant now) {
    List<PeriodSummary> periods = workspace.timeline().periods(ledger);
    SourceSettings source = workspace.settings().source();
    List<Gauge> gauges = new ArrayList<>();
    gauges.add(
        new Gauge(
            "rows",
            "Rows in the table.",
            (double) periods.stream().mapToLong(PeriodSummary::rows).sum()));
    gauges.add(
        new Gauge(
            "gaps",
            "Periods missing between two loaded ones.",
            (double)
                workspace.timeline().gaps(periods).stream()
                    .mapToLong(gap -> source.period().count(gap, source.nameZone()))
                    .sum()));
    gauges.add(
        new Gauge(
            "unfinished_periods",
            "Periods whose change is unfinished.",
            ledger.unfinished().size()));
    Watermark.after(periods, workspace.settings().watermarkDelay())
        .ifPresent(
            watermark -> {
              gauges.add(
                  new Gauge(
                      "watermark_timestamp_seconds",
                      "The watermark.",
                      (double) watermark.getEpochSecond()));
              gauges.add(
                  new Gauge(
                      "watermark_lag_seconds",
                      "How far it was behind the clock when the run ended.",
                      (double) Duration.between(watermark, now).toSeconds()));
            });
    return gauges;
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void quietly(String what, RunReport report, Work work) {
    try {
      work.run();
    } catch (IOException | RuntimeException e) {
      report.warn(
          "Cannot "
              + Wording.printable(what + ": " + Failure.reason(e))
              + ". The run is not affected.");
    }
  }
}
