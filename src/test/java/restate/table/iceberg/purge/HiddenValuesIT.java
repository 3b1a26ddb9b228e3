package restate.table.iceberg.purge;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.report.RunReport;
import restate.table.ClaimPolicy;
import restate.table.EventTable;
import restate.testing.CommandResult;
import restate.testing.DecodedFiles;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.TestPipeline;

/** Erases values that live files keep, and that no query of the column shows. */
class HiddenValuesIT extends PurgeFixture {
  @ParameterizedTest
  @CsvSource({
    "position, 2, parquet",
    "position, 3, parquet",
    "equality, 2, parquet",
    "equality, 2, avro"
  })
  void anotherJobsRowsAreNamedAndTheirBytesGoOnceTheyAreDeleted(
      String kind, int version, String format) {
    configure(
        "iceberg: {properties: {format-version: "
            + version
            + ", write.format.default: "
            + format
            + "}}");
    load();
    List<Event> foreign = Event.of(5, 3, 1);
    List<Event> later = Event.of(9, 3, 1);
    engine.append(
        null, Stream.of(foreign, own(5), later, named("hidden", 9)).flatMap(List::stream).toList());
    engine.compact();
    pipeline.run(ERASE).exits(6).says("Another job's rows", "event_time_hour=2017-01-12-04");

    BiConsumer<String, Object> delete =
        kind.equals("position") ? engine::deleteByPosition : engine::deleteByEquality;
    delete.accept("device_id", "hidden");
    delete.accept("device_id", PERSON);
    pipeline.ok(AGAIN);

    assertGone();
    assertThat(engine.events().get(""))
        .containsExactlyInAnyOrderElementsOf(Event.both(foreign, later));
    assertThat(engine.events().get(Event.period(0))).containsExactlyInAnyOrderElementsOf(OTHERS);
  }

  @Test
  void deleteFilesThatNameThePersonsPartitionGoAndOthersStillApply() {
    configure(BY_DEVICE);
    load();
    engine.append(null, Event.both(own(3), named("hidden", 3)));
    Table table = engine.table();
    engine.deleteByPosition("event_type", "PLAY-ONCE");
    table.refresh();
    assertThat(table.currentSnapshot().deleteManifests(table.io())).hasSize(1);

    pipeline.ok(ERASE);

    assertGone();
    pipeline.expect(Map.of(0, OTHERS));
  }

  @Test
  void renamedColumnIsNamedAndDroppedOneIsWrittenAway() {
    load();
    engine.append(null, own(3));
    engine.table().updateSchema().renameColumn("device_id", "former").commit();
    engine.table().updateSchema().addColumn("device_id", Types.StringType.get()).commit();
    engine
        .table()
        .updateSchema()
        .moveFirst("device_id")
        .moveAfter("former", "buffer_time_ms")
        .commit();
    pipeline.configure(TestPipeline.COLUMNS.replace("}", ", former: string}"));

    pipeline.run(ERASE).exits(6).says("under a column's new name");

    engine.table().updateSchema().deleteColumn("former").commit();
    configure("");
    pipeline.ok(AGAIN);
    assertGone();
    assertThat(engine.events().get("")).hasSize(1);
  }

  @Test
  void escapedAndShortenedFormsGoTooAndAreNotPrinted() {
    String person = "ann lee+" + PERSON + "@example.org";
    configure(BY_DEVICE + "iceberg: {properties: {format-version: 1}}");
    pipeline.land(0, Event.both(OTHERS, named(person, 0)));
    pipeline.ok("load");
    engine.append(null, named(person, 3));

    CommandResult result =
        pipeline.run("erase", "--column", "device_id", "--value", person, "--reason", "test");

    assertThat(result.exits(6).says("device_id=***").err()).doesNotContain(PERSON);
    engine.table().newDelete().deleteFromRowFilter(Expressions.equal("device_id", person)).commit();
    pipeline.ok(AGAIN);
    assertGone();
    assertThat(DecodedFiles.with("ann lee", warehouse())).isEmpty();
  }

  @Test
  void personIsErasedByARenamedColumnFromFilesThatHaveItsOldNameAndADroppedOne() {
    pipeline.configure("columns: {id: string, note: int, event_time: timestamp}");
    String row = "{\"id\": \"ID\", \"note\": 1, \"event_time\": \"2017-01-11T23:00:00Z\"}\n";
    pipeline.land("2017011200.json", row.replace("ID", "other") + row.replace("ID", PERSON));
    pipeline.ok("load");
    engine.table().updateSchema().renameColumn("id", "User.Id").deleteColumn("note").commit();
    pipeline.configure("columns: {user_id: string, event_time: timestamp}");

    CommandResult result =
        pipeline.ok("erase", "--column", "user_id", "--value", PERSON, "--reason", "test");

    assertGone();
    assertThat(result.json().at("/erasure/unmatched")).isEmpty();
    assertThat(IcebergSite.records(IcebergGenerics.read(engine.table())))
        .map(record -> record.get(0))
        .containsExactly("other");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void startOfALongValueLeavesTheEntryOfAFileThatIsGone() {
    String person = "a-" + PERSON + "@example.org";
    pipeline.land(0, named(person, 0));
    pipeline.land(1, OTHERS);
    pipeline.ok("load");
    pipeline.ok("reprocess", "--process-time", Event.period(0), "--empty");
    engine.table().newFastAppend().commit();
    engine.expireSnapshots();
    assertThat(holders()).singleElement().asString().endsWith(".avro");

    pipeline.ok("erase", "--column", "device_id", "--value", person, "--reason", "test");

    assertGone();
    pipeline.expect(Map.of(1, OTHERS));
  }

  @Test
  void anotherEnginesDeleteJustBeforeTheSwapIsNotUndone() {
    load();
    engine.append(
        null, Stream.of(own(3), named("late", 3), named("kept", 3)).flatMap(List::stream).toList());
    pipeline.run(ERASE).exits(6);
    engine.deleteByEquality("device_id", PERSON);
    AtomicInteger checks = new AtomicInteger();
    Runnable lockCheck =
        () -> {
          if (checks.incrementAndGet() == 2) {
            engine.deleteByPosition("device_id", "late");
          }
        };

    try (EventTable table =
        pipeline.openTable(ClaimPolicy.USUAL, new RunReport(false), lockCheck)) {
      assertThat(table.oldFiles().eraseHistory(Set.of(), reject -> false)).isEmpty();
    }

    assertGone();
    assertThat(engine.events().get("")).isEqualTo(named("kept", 3));
  }
}
