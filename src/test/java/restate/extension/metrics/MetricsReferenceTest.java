package restate.extension.metrics;

import org.junit.jupiter.api.Test;
import restate.testing.GeneratedPage;

class MetricsReferenceTest {
  private static final String OPENING =
      """
      # Metrics

      These are the gauges that restate reports once [`metrics`](../scheduling.md#monitor) is set. The gauge `gaps` is
      `restate_gaps{table="default.video_events"}` in Prometheus, and `restate.default.video_events.gaps` in Graphite.
      In Graphite a label is a last part of the name, such as `.lag_3`. A value that is unknown is left out.
      """;

  @Test
  void pageListsEveryGauge() {
    StringBuilder page = new StringBuilder(OPENING);
    for (Metric.Group group : Metric.Group.values()) {
      page.append(
          "\n## " + heading(group) + "\n\n| Gauge | Label | Meaning |\n| --- | --- | --- |\n");
      for (Metric metric : Metric.values()) {
        if (metric.group() == group) {
          String label = metric.label() == null ? "" : "`" + metric.label() + "`";
          page.append("| `" + metric.id() + "` | " + label + " | " + metric.help() + " |\n");
        }
      }
    }
    GeneratedPage.check("metrics.md", page.toString());
  }

  private static String heading(Metric.Group group) {
    return switch (group) {
      case RUN ->
          "The last run\n\nThe next command that changes the table replaces these, so they suit charts and not alerts.";
      case COMMAND ->
          "Each command\n\nThese stay until the same command runs again. A dry run, and a run that finds the lock held, do not count.";
      case TABLE ->
          "The table\n\nThese describe the table, whichever command ran last. `verify` renews them if its findings change.";
      case HOURS -> "Recent hours\n\nThese cover the newest 24 event hours.";
      case SENDERS ->
          "Senders\n\nA [sender](../scheduling.md#senders) is overdue once it is missing from more than the newest period. Only the "
              + Gauges.MOST_SENDERS
              + "\nlargest of those are named.";
    };
  }
}
