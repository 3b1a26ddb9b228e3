package restate.extension.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.extension.completeness.SimulatedFeed;
import restate.model.Grain;
import restate.testing.ChildProcess;
import restate.testing.Programs;
import restate.testing.SharedHive;
import restate.testing.TestFiles;

/** Has Prometheus's own tool judge the alert rules, and the metrics that they rest on. */
@Tag("schedulers")
class AlertRulesIT {
  @Test
  void rulesFireWhenTheyShouldAndNameOnlyGaugesThatAreWritten() {
    Path rules = Path.of("examples/prometheus/alerts.yml").toAbsolutePath();
    SimulatedFeed feed =
        new SimulatedFeed(
                SharedHive.newFolder("alerts-"),
                Grain.HOUR,
                "1h",
                "metrics: {prometheus: restate.prom}")
            .loadSenders(Map.of("ams", 36, "fra", 36, "l\"o\\n", 30));
    feed.pipeline.ok("load");
    Path written = feed.pipeline.path("restate.prom");
    Path promtool = Programs.onPath("promtool").orElseGet(AlertRulesIT::fetchPromtool);
    for (String command :
        List.of(
            "check rules " + rules,
            "test rules "
                + Path.of("src/test/resources/prometheus/alerts-test.yml").toAbsolutePath(),
            "check metrics <" + written)) {
      new ChildProcess(written.getParent(), Map.of(), List.of("sh", "-c", promtool + " " + command))
          .end()
          .exits(0);
    }
    assertThat(
            Pattern.compile("restate_\\w+")
                .matcher(TestFiles.read(rules))
                .results()
                .map(found -> found.group() + "{"))
        .isNotEmpty()
        .allMatch(TestFiles.read(written)::contains);
  }

  /**
   * Unpacks Debian's or Ubuntu's package, which installing would start as a service. Newer releases
   * have the tool in a package of its own, and conda-forge's Prometheus lacks it.
   */
  private static Path fetchPromtool() {
    Path folder = SharedHive.newFolder("promtool-");
    String fetch =
        "(apt-get download promtool || apt-get download prometheus) && dpkg-deb -x *.deb .";
    new ChildProcess(folder, Map.of(), List.of("sh", "-c", fetch)).end().exits(0);
    return folder.resolve("usr/bin/promtool");
  }
}
