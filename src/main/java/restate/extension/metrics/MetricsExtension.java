package restate.extension.metrics;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.time.Instant;
import restate.config.Address;
import restate.config.SettingsSection;
import restate.config.TableSettings;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Auditor;
import restate.extension.Reporter;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.report.Checkup;
import restate.report.RunReport;
import restate.table.EventTable;

/** Reports each run to Prometheus or Graphite. A failure to do so is only a warning. */
public final class MetricsExtension implements Reporter, Auditor {
  private interface Work {
    void run() throws IOException;
  }

  @Override
  public String name() {
    return "metrics";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>(
        MetricsSettings.KEYS, MetricsSettings.class, (root, table) -> MetricsSettings.read(root));
  }

  @Override
  public void afterRun(TableContext context, RunReport report, Instant started) {
    TableSettings table = context.settings();
    MetricsSettings wanted = table.section(MetricsSettings.class).orElse(null);
    // A run that found the table locked has nothing to report, and would hide the holder's metrics.
    if (wanted == null
        || report.failure().filter(why -> why.code() == ErrorCode.LOCKED).isPresent()) {
      return;
    }
    Instant now = context.clock().instant();
    Gauges gauges = new Gauges();
    gauges.addRun(report, started, now);
    warnOnFailure(
        "work out the table's metrics",
        report,
        () -> {
          Ledger ledger = context.ledgers().open();
          gauges.addTable(ledger, context.timeline(), table.watermarkDelay(), now);
          gauges.addHours(context.recentHours(ledger));
        });
    Address file = wanted.prometheus();
    if (file != null) {
      warnOnFailure(
          "write metrics to " + file,
          report,
          () -> Exporters.prometheus(context.open(file), table.name(), gauges.all()));
    }
    HostAndPort server = wanted.graphite();
    if (server != null) {
      warnOnFailure(
          "send metrics to " + server,
          report,
          () ->
              Exporters.graphite(server, wanted.prefix() + "." + table.name(), gauges.all(), now));
    }
  }

  @Override
  public void diagnose(TableContext context, Ledger ledger, EventTable table, Checkup checkup) {
    Address file =
        context
            .settings()
            .section(MetricsSettings.class)
            .map(MetricsSettings::prometheus)
            .orElse(null);
    if (file != null && !file.path().endsWith(".prom")) {
      checkup.warn(
          name(), "The node exporter reads only files that end in .prom, and so not " + file + ".");
    }
  }

  private static void warnOnFailure(String what, RunReport report, Work work) {
    try {
      work.run();
    } catch (IOException | RuntimeException e) {
      String reason = Wording.printable(what + ": " + Failure.reason(e));
      report.warn("Cannot " + reason + ". The run is not affected.");
    }
  }
}
