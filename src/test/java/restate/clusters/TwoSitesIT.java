package restate.clusters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.local.LocalHive;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** The failover drill of the runbook, between a Hive on a disk and another Hive on HDFS. */
@Tag("clusters")
class TwoSitesIT {

  @Test
  void mirrorTakesOverWhileThePrimaryIsDownAndHandsBack() {
    try (Hdfs hdfs = new Hdfs(Map.of("dfs.permissions.enabled", "false"))) {
      LocalHive hive = Servers.hive4(hdfs.hiveSettings(), "");
      try {
        drill(hdfs, RemoteSite.in(hdfs.superuser, TestPipeline.on(hive.start().url().text())));
      } finally {
        hive.stop();
      }
    }
  }

  private static void drill(Hdfs hdfs, RemoteSite site) {
    String asPrimary = "source: {archive: move}";
    TestPipeline east = site.configure(asPrimary).pipeline();
    TestPipeline west =
        TestPipeline.create().configure("mirror: {of: '" + site.root() + "/state'}\nlayout: acid");
    List<Event> first = site.land(0, Event.of(0, 9, 1, 2));
    east.ok("load");
    west.ok("load");
    List<Event> late = Event.of(0, 2, 4);
    site.write("landing/2017011200-2.txt", Event.tsv(late).getBytes(UTF_8));
    east.ok("load");
    assertThat(west.ok("load").each("periods", "outcome")).containsExactly("loaded");
    west.ok("verify", "--deep");

    TestFiles.unchecked(() -> hdfs.superuser.rename(site.path("state"), site.path("away")));
    west.run("load").exits(4);
    west.ok("mirror", "promote");
    west.configure(TestPipeline.COLUMNS + "layout: acid\nlanding: " + site.root() + "/landing");
    site.land(0, first);
    List<Event> second = site.land(1, Event.of(1, 5, 1));
    assertThat(west.ok("load").each("periods", "process_time")).containsExactly("2017011201");
    Map<Integer, List<Event>> table = Map.of(0, Event.both(first, late), 1, second);
    west.expect(table);

    TestFiles.unchecked(() -> hdfs.superuser.rename(site.path("away"), site.path("state")));
    east.configure(
        "mirror: {of: " + west.path("state") + "}\nstate: " + site.root() + "/state\n" + asPrimary);
    assertThat(east.ok("load").each("periods", "process_time")).containsExactly("2017011201");
    east.ok("mirror", "promote");
    site.configure(asPrimary);
    assertThat(east.ok("load").each("periods", "outcome")).isEmpty();
    east.expect(table);
    east.ok("verify", "--deep");
    west.configure("mirror: {of: '" + site.root() + "/state'}\nlayout: acid");
    assertThat(west.ok("load").each("periods", "outcome")).isEmpty();
    west.ok("verify");
  }
}
