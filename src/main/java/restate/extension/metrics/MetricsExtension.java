package restate.extension.metrics;

import com.google.common.net.HostAndPort;
import java.io.IOException;
import java.time.Instant;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;
import restate.config.Address;
import restate.config.SettingsSection;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.error.Wording;
import restate.extension.Auditor;
import restate.extension.Reporter;
import restate.extension.RunSpec;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.model.TableName;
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
  public void afterRun(TableContext context, RunSpec spec, RunReport report, Instant started) {
    // A run that found the table locked has nothing to report, and would hide the holder's metrics.
    if (context.settings().section(MetricsSettings.class).isEmpty()
        || report.failure().filter(why -> why.code() == ErrorCode.LOCKED).isPresent()) {
      return;
    }
    Gauges gauges = new Gauges(context.clock().instant());
    gauges.addCommand(spec.name(), report);
    if (spec.usesTable()) {
      gauges.addRun(report, started);
      warnOnFailure(
          "work out the table's metrics",
          report::warn,
          () -> {
            Ledger ledger = context.ledgers().open();
            gauges.addTable(ledger, context.timeline(), context.settings().watermarkDelay());
            gauges.addHours(context.recentHours(ledger));
            gauges.addSenders(
                context.missingSenders(ledger), context.settings().source().nameZone());
          });
    }
    export(context, gauges, report::warn);
  }

  @Override
  public void afterVerify(TableContext context, Ledger ledger) {
    if (context.settings().section(MetricsSettings.class).isPresent()) {
      Gauges gauges = new Gauges(context.clock().instant());
      gauges.addTable(ledger, context.timeline(), context.settings().watermarkDelay());
      export(context, gauges, LoggerFactory.getLogger(MetricsExtension.class)::warn);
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

  private static void export(TableContext context, Gauges gauges, Consumer<String> warn) {
    TableName table = context.settings().name();
    MetricsSettings wanted = context.settings().section(MetricsSettings.class).orElseThrow();
    Address file = wanted.prometheus();
    if (file != null) {
      warnOnFailure(
          "write metrics to " + file,
          warn,
          () -> PrometheusFile.update(context.open(file), table, gauges.all()));
    }
    HostAndPort server = wanted.graphite();
    if (server != null) {
      String prefix = wanted.prefix() + "." + table;
      warnOnFailure(
          "send metrics to " + server,
          warn,
          () -> GraphiteSender.send(server, prefix, gauges.all(), gauges.now()));
    }
  }

  private static void warnOnFailure(String what, Consumer<String> warn, Work work) {
    try {
      work.run();
    } catch (IOException | RuntimeException e) {
      String reason = Wording.printable(what + ": " + Failure.reason(e));
      warn.accept("Cannot " + reason + ". The run is not affected.");
    }
  }
}
