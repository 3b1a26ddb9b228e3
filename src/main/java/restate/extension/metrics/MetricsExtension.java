package restate.extension.metrics;

import java.time.Instant;
import java.util.Optional;
import restate.config.SettingsSection;
import restate.extension.Extension;
import restate.extension.Extensions;
import restate.extension.TableContext;
import restate.ledger.Ledger;
import restate.report.RunReport;
import restate.table.EventTable;

/** Reports each run to Prometheus or Graphite. */
public final class MetricsExtension implements Extension {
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
  public void afterRun(TableContext workspace, Extensions all, RunReport report, Instant started) {
    workspace
        .settings()
        .section(MetricsSettings.class)
        .ifPresent(wanted -> Metrics.publish(workspace, all, wanted, report, started));
  }

  @Override
  public Optional<Finding> diagnose(
      TableContext workspace, Ledger ledger, EventTable table, Extensions all) {
    return workspace
        .settings()
        .section(MetricsSettings.class)
        .flatMap(MetricsSettings::prometheus)
        .filter(file -> !file.path().endsWith(".prom"))
        .map(
            file ->
                new Finding(
                    "The node exporter reads only files that end in .prom, and so not "
                        + file
                        + ".",
                    true));
  }
}
