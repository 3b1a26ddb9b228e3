package restate.table.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.OtherEngine;
import restate.testing.TestPipeline;

/** Columns that another engine adds to restate's table, and that {@code columns} does not list. */
class ForeignColumnsIT {
  private final TestPipeline pipeline = TestPipeline.onIceberg().configure(TestPipeline.COLUMNS);
  private final OtherEngine engine = new OtherEngine(pipeline);
  private final List<Event> first = pipeline.land(0, Event.of(0, 4, 1));

  @BeforeEach
  void loadAndAddColumn() {
    pipeline.ok("load");
    engine
        .table()
        .updateSchema()
        .addColumn("note", Types.StringType.get())
        .moveFirst("note")
        .commit();
  }

  @AfterEach
  void close() {
    engine.close();
  }

  @Test
  void loadsGoOnAndOtherRowsKeepTheirValues() {
    Event theirs = Event.of(7, 1, 8).get(0);
    engine.append(null, List.of(theirs));
    engine.update("play_time_ms", theirs.play(), Map.of("note", "kept"));
    List<Event> second = pipeline.land(1, Event.of(1, 4, 2));
    pipeline.ok("load");
    engine.compact();
    pipeline.ok("reprocess", "--all");
    pipeline.ok("verify", "--deep");
    assertThat(engine.events().get(Event.period(0))).containsExactlyInAnyOrderElementsOf(first);
    assertThat(engine.events().get(Event.period(1))).containsExactlyInAnyOrderElementsOf(second);
    assertThat(IcebergSite.records(IcebergGenerics.read(engine.table())))
        .extracting(row -> row.getField("note"))
        .containsOnlyOnce("kept");
  }

  @Test
  void rowsThatAreCopiedOutOfTheTableDoNotMakeItAColumnOfTheFeed() {
    engine.append(Event.period(1), Event.of(1, 2, 1));
    pipeline.ok("adopt");
    pipeline.land(2, Event.of(2, 3, 1));
    pipeline.ok("load");
    pipeline.ok("verify", "--deep");
    assertThat(engine.events().size()).isEqualTo(9);
  }

  @Test
  void renamedColumnIsNotTakenForANewOne() {
    engine.table().updateSchema().renameColumn("buffer_time_ms", "buffered").commit();
    pipeline.land(1, Event.of(1, 4, 1));
    pipeline.run("load").exits(2).says("it has no column buffer_time_ms");
  }

  @Test
  void columnOfTheFeedCannotBeLeftOut() {
    pipeline.configure("columns: {device_id: string, event_time: timestamp}");
    pipeline.land(1, Event.of(1, 4, 1));
    pipeline.run("load").exits(2).says("columns lacks event_type");
  }
}
