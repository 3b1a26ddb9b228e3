package restate.table.iceberg.purge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import restate.testing.DecodedFiles;
import restate.testing.Event;
import restate.testing.OtherEngine;
import restate.testing.RestCatalogServer;
import restate.testing.TestPipeline;

/** A REST catalog applies the purge's changes one by one, and writes the metadata files itself. */
class RestPurgeIT {
  @Test
  void purgeWhoseAnswerIsLostIsCompleteAndLoadsGoOn() {
    try (RestCatalogServer server = new RestCatalogServer()) {
      TestPipeline pipeline = server.pipeline();
      List<Event> others = Event.of(0, 4, 1);
      pipeline.land(0, Event.both(others, PurgeFixture.own(0)));
      pipeline.ok("load");
      try (OtherEngine engine = new OtherEngine(pipeline)) {
        engine.table().updateProperties().set("write.summary.partition-limit", "100").commit();
        engine.table().updateSpec().addField("device_id").commit();
        engine.append(null, PurgeFixture.own(3));
        engine.deleteByEquality("event_type", "PLAY-ONCE");
      }
      server.failOnce("remove-snapshots", 500, true);

      pipeline.ok(PurgeFixture.ERASE);

      assertThat(server.hasFaultsLeft()).isFalse();
      assertThat(
              DecodedFiles.with(
                  PurgeFixture.PERSON, pipeline.tableFolder(""), pipeline.path("state")))
          .isEmpty();
      List<Event> late = Event.of(0, 2, 2);
      pipeline.land(Event.period(0) + "-2.txt", Event.tsv(late));
      pipeline.ok("load");
      pipeline.expect(Map.of(0, Event.both(others, late)));
      pipeline.ok("verify", "--deep");
    }
  }
}
