package restate.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import restate.local.LocalHive;
import restate.testing.ChildProcess;
import restate.testing.Event;
import restate.testing.FaultyProxy;
import restate.testing.TestPipeline;

/** A Hive that names Glue's client as EMR does, though its metastore is Derby. */
@Tag("clusters")
class GlueLikeIT {
  @Test
  void stagingTablesLastAndThoseOfAKilledRunAreDropped() throws IOException {
    LocalHive hive =
        Servers.hive4(
            "hive.metastore.client.factory.class=com.amazonaws.glue.catalog.metastore.AWSGlueDataCatalogHiveClientFactory",
            "");
    try (FaultyProxy proxy = new FaultyProxy(hive.start().url().text())) {
      TestPipeline pipeline = TestPipeline.on(proxy.url());
      List<Event> events = pipeline.land(0, Event.of(0, 6, 1, 2));
      proxy.arm(FaultyProxy.Fault.HOLD, "INSERT OVERWRITE");
      try (ChildProcess killed = pipeline.start("load")) {
        proxy.awaitSprung();
      }
      assertThat(pipeline.query("SHOW TABLES LIKE 'restate_%'")).hasSize(1);
      pipeline.ok("load");
      pipeline.expect(Map.of(0, events));
      assertThat(pipeline.ok("doctor").out()).contains("AWS Glue");
      assertThat(pipeline.query("SHOW TABLES LIKE 'restate_%'")).isEmpty();
    } finally {
      hive.stop();
    }
  }
}
