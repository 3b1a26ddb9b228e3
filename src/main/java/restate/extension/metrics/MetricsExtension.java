package restate.extension.metrics;

import java.time.Instant;
import java.util.Optional;
import restate.config.SettingsSection;
import restate.extension.Extension;
import restate.report.RunReport;
import restate.table.Workspace;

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
  public void afterRun(Workspace workspace, RunReport report, Instant started) {
    workspace
        .settings()
        .section(MetricsSettings.class)
        .ifPresent(wanted -> Metrics.publish(workspace, wanted, report, started));
  }
}
