package restate.table.iceberg.purge;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.TestPipeline;

/** A mask or an ignored field that is added later reaches an Iceberg table's history. */
class IcebergMaskIT extends PurgeFixture {
  @Test
  void laterMaskReachesOldSnapshotsOnceTheirTagIsDropped() {
    configure(BY_DEVICE);
    load();
    engine.table().manageSnapshots().createTag("audit", engine.snapshotId()).commit();
    pipeline.with("RESTATE_MASK_KEY", "0123456789abcdef0123456789abcdef");
    pipeline.configure(
        TestPipeline.COLUMNS.replace("device_id: string", "device_id: {type: string, mask: hmac}")
            + BY_DEVICE);

    pipeline.run("reprocess", "--stale").exits(6).says("the tag audit");
    engine
        .table()
        .manageSnapshots()
        .createTag("masked", engine.snapshotId())
        .removeTag("audit")
        .commit();
    assertThat(pipeline.json("verify").exits(6).out())
        .contains("clear values remain in old snapshots");
    pipeline.ok("reprocess", "--process-time", Event.period(0));
    pipeline.ok("reprocess", "--stale");

    assertThat(holders()).isEmpty();
    assertEverySnapshotCanBeRead();
    pipeline.ok("verify");
  }

  @Test
  void laterIgnoredFieldLeavesTheHistoryOfRejects() {
    String config =
        "columns: {id: int, event_time: timestamp}\nsource: {max-rejects: 1, extra-columns: ignore";
    pipeline.configure(config + "}");
    String time = "\"event_time\": \"2017-01-11T23:00:00Z\"";
    pipeline.land(
        "2017011200.json",
        "{\"id\": 1, "
            + time
            + "}\n{\"id\": \"x\", \"email\": \""
            + PERSON
            + "\", "
            + time
            + "}\n");
    pipeline.ok("load");
    assertThat(holders()).isNotEmpty();
    pipeline.configure(config + ", ignore-fields: [email]}");

    pipeline.run("verify").exits(6);
    pipeline.ok("reprocess", "--stale");

    assertThat(holders()).isEmpty();
    pipeline.ok("verify");
  }
}
