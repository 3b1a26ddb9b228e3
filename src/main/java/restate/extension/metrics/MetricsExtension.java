package restate.extension.metrics;

import java.time.Instant;
import java.util.Optional;
import restate.config.SettingsSection;
import restate.extension.Auditor;
import restate.extension.Reporter;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.report.Checkup;
import restate.report.RunReport;
import restate.table.EventTable;

/** Reports each run to Prometheus or Graphite. */
public final class MetricsExtension implements Reporter, Auditor {
  @Override
  public String name() {
    return "metrics";
  }

  @Override
  public SettingsSection<?> settings() {
    return new SettingsSection<>(
        "metrics",
        MetricsSettings.class,
        (root, base, table) ->
            Optional.of(MetricsSettings.read(root, base)).filter(MetricsSettings::isOn));
  }

  @Override
  public void afterRun(TableContext workspace, RunReport report, Instant started) {
    workspace
        .settings()
        .section(MetricsSettings.class)
        .ifPresent(wanted -> Metrics.publish(workspace, wanted, report, started));
  }

  @Override
  public void diagnose(TableContext workspace, Ledger ledger, EventTable table, Checkup checkup) {
    workspace
        .settings()
        .section(MetricsSettings.class)
        .flatMap(MetricsSettings::prometheus)
        .filter(file -> !file.path().endsWith(".prom"))
        .ifPresent(
            file ->
                checkup.warn(
                    name(),
                    "The node exporter reads only files that end in .prom, and so not "
                        + file
                        + "."));
  }
}
