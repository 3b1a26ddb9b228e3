package restate.table.iceberg;

import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.OtherEngine;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Tables that another engine has made, filled or altered. */
class ExistingIcebergIT {
  private static final String FIRST = Event.period(0);
  private static final Schema VIDEO =
      new Schema(
          optional(1, "device_id", Types.StringType.get()),
          optional(2, "event_type", Types.StringType.get()),
          optional(3, "event_time", Types.TimestampType.withoutZone()),
          optional(4, "play_time_ms", Types.LongType.get()),
          optional(5, "buffer_time_ms", Types.LongType.get()));
  private static final String TIME = "\"event_time\":\"2017-01-11T23:00:00Z\"";

  private final TestPipeline pipeline = TestPipeline.onIceberg().configure("");
  private final OtherEngine engine = new OtherEngine(pipeline);

  @AfterEach
  void close() {
    engine.close();
  }

  @Test
  void nullWhereAValueIsRequiredIsAReject() {
    engine.create(
        new Schema(
            required(1, "process_time", Types.StringType.get()),
            required(2, "event_time", Types.TimestampType.withZone()),
            required(3, "id", Types.LongType.get()),
            optional(4, "geo", Types.StructType.of(required(7, "lat", Types.DoubleType.get()))),
            optional(5, "tags", Types.ListType.ofRequired(8, Types.StringType.get())),
            optional(
                6,
                "counts",
                Types.MapType.ofRequired(9, 10, Types.StringType.get(), Types.IntegerType.get()))),
        PartitionSpec.unpartitioned(),
        Map.of());
    pipeline.configure("source: {max-rejects: 5}");
    landJson(
        0,
        "\"id\":1",
        "\"id\":null",
        "\"tags\":[]",
        "\"id\":4,\"geo\":{}",
        "\"id\":5,\"tags\":[\"a\",null]",
        "\"id\":6,\"counts\":{\"a\":null}",
        "\"id\":7,\"geo\":{\"lat\":1},\"tags\":[\"a\"],\"counts\":{\"a\":1}");
    assertThat(pipeline.ok("load").each("periods", "rejected")).containsExactly("5");
    assertThat(column("id")).containsExactlyInAnyOrder(1L, 7L);
    assertThat(pipeline.run("rejects", "--process-time", FIRST).out())
        .contains(
            "id is missing, and the table requires it", "geo.lat is", "tags.* is", "counts.* is");
    pipeline.ok("verify", "--deep");

    // The period reads as it did, both where nothing is required and once less is.
    TestPipeline mirror =
        TestPipeline.inMemory().configure("mirror: {of: " + pipeline.path("state") + "}");
    assertThat(mirror.ok("load").each("periods", "rows")).containsExactly("2");
    engine.table().updateSchema().makeColumnOptional("id").commit();
    pipeline.ok("verify", "--deep");
    assertThat(pipeline.ok("reprocess", "--process-time", FIRST).each("periods", "rows"))
        .containsExactly("4");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void filesFromBeforeTheAdoptionAreNeverOpenedAgain(int version) {
    engine.create(
        VIDEO,
        PartitionSpec.builderFor(VIDEO).day("event_time").build(),
        Map.of("format-version", "" + version));
    List<Event> theirs = Event.of(-1, 4, 1, 2);
    engine.append(Lists.transform(theirs, this::record));
    List<Path> foreign = pipeline.dataFiles();
    pipeline.land(0, Event.of(0, 6, 1, 2, 3));
    pipeline.run("load").exits(2).says("adopt --since");
    pipeline.run("adopt").exits(2).says("adopt --since");
    pipeline.ok("adopt", "--since", FIRST);

    foreign.forEach(
        file ->
            TestFiles.unchecked(() -> Files.move(file, pipeline.path("" + file.getFileName()))));
    pipeline.ok("load");
    pipeline.land(0, Event.of(0, 4, 2));
    pipeline.ok("reprocess", "--process-time", FIRST);
    pipeline.ok("verify", "--deep");
    foreign.forEach(
        file ->
            TestFiles.unchecked(() -> Files.move(pipeline.path("" + file.getFileName()), file)));

    engine.compact();
    List<Event> ours = pipeline.land(0, Event.of(0, 3, 3));
    pipeline.ok("reprocess", "--process-time", FIRST);
    assertThat(engine.events().get("")).containsExactlyInAnyOrderElementsOf(theirs);
    assertThat(engine.events().get(FIRST)).containsExactlyInAnyOrderElementsOf(ours);
    pipeline.ok("verify", "--deep");
  }

  @Test
  void sinceSeesThatTheOtherJobHasLoadedThePeriod() {
    engine.create(VIDEO, PartitionSpec.unpartitioned(), Map.of());
    List<Record> rows =
        new ArrayList<>(Lists.transform(pipeline.land(0, Event.of(0, 4, 1)), this::record));
    rows.add(GenericRecord.create(VIDEO));
    engine.append(rows);
    pipeline.run("adopt", "--since", FIRST).exits(2).says("would double them");
    pipeline.ok("adopt", "--since", Event.period(1));
    pipeline.land(1, Event.of(1, 2, 2));
    assertThat(pipeline.ok("load").each("periods", "rows")).containsExactly("2");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void periodsInFilesWithoutFieldIdsAreAdoptedAndReplaced() throws IOException {
    Schema schema =
        TypeUtil.join(VIDEO, new Schema(optional(6, "process_time", Types.StringType.get())));
    engine.create(
        schema,
        PartitionSpec.unpartitioned(),
        Map.of(
            "schema.name-mapping.default", NameMappingParser.toJson(MappingUtil.create(schema)),
            "write.data.path", pipeline.path("elsewhere").toString()));
    List<Event> first = pipeline.land(0, Event.of(0, 4, 1));
    List<Event> second = Event.of(1, 3, 1);
    appendWithoutIds(Map.of(0, first, 1, second));

    pipeline.run("load").exits(2).says("restate adopt");
    assertThat(pipeline.ok("adopt").each("periods", "rows")).containsExactlyInAnyOrder("4", "3");
    assertThat(pipeline.ok("load").json().get("periods")).isEmpty();
    List<Event> fixed = pipeline.land(0, Event.withOtherValues(first));
    pipeline.ok("reprocess", "--process-time", FIRST);
    pipeline.expect(Map.of(0, fixed, 1, second));
    assertThat(IcebergSite.files(engine.table()))
        .allMatch(task -> task.file().location().contains("/elsewhere/"));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void schemaEvolvesAsFarAsIcebergAllows() {
    String before =
        "columns: {event_time: timestamp, n: int, f: float, d: 'decimal(5,2)', s: 'array<struct<a:int>>'";
    String after =
        "columns: {event_time: timestamp, n: bigint, f: double, d: 'decimal(20,2)', s: 'array<struct<a:int,b:string>>', m: 'map<string,struct<x:date>>'";
    pipeline.configure(before + "}\npartition-by: [n]");
    landJson(0, "\"n\":1,\"f\":0.5,\"d\":-1.25,\"s\":[{\"a\":1}]");
    pipeline.ok("load");

    landJson(
        1,
        "\"n\":5000000000,\"f\":0.1,\"d\":123456.5,\"s\":[{\"a\":2,\"b\":\"x\"}],\"m\":{\"k\":{\"x\":\"2017-01-01\"}}");
    int schema = engine.table().schema().schemaId();
    for (String wrong :
        List.of(
            after.replace("n: bigint", "n: double"),
            after.replace("20,2", "20,3"),
            after + ", t: tinyint",
            after + ", event_time_hour: int")) {
      pipeline.configure(wrong + "}").run("load").exits(2).says("does not fit");
      assertThat(engine.table().schema().schemaId()).isEqualTo(schema);
    }
    pipeline.configure(after + "}").ok("load");
    assertThat(IcebergSite.records(IcebergGenerics.read(engine.table())))
        .map(Object::toString)
        .containsExactlyInAnyOrder(
            "Record(2017-01-11T23:00, 1, 0.5, -1.25, [Record(1, null)], 2017011200, null)",
            "Record(2017-01-11T23:00, 5000000000, 0.1, 123456.50, [Record(2, x)], 2017011201, {k=Record(2017-01-01)})");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void columnsThatAnotherEngineMovesOrAddsShiftNoFieldOfAFile() {
    engine.create(VIDEO, PartitionSpec.unpartitioned(), Map.of());
    List<Event> first = pipeline.land(0, Event.of(0, 4, 1));
    pipeline.ok("load");
    engine
        .table()
        .updateSchema()
        .moveFirst("buffer_time_ms")
        .moveFirst("process_time")
        .addColumn("note", Types.StringType.get())
        .moveAfter("note", "device_id")
        .commit();
    List<Event> second = pipeline.land(1, Event.of(1, 4, 1));
    pipeline.ok("load");
    pipeline.expect(Map.of(0, first, 1, second));
    pipeline.ok("verify", "--deep");
  }

  @Test
  void periodsAreReadAgainAfterAColumnIsRenamedAndOneIsDroppedWithItsPartitionField() {
    engine.create(VIDEO, PartitionSpec.builderFor(VIDEO).identity("event_type").build(), Map.of());
    landJson(0, "\"device_id\":\"a\",\"event_type\":\"x\"");
    landJson(1, "\"device_id\":\"b\",\"event_type\":\"x\"");
    pipeline.ok("load");
    engine.compact();
    engine.table().updateSpec().removeField("event_type").commit();
    engine
        .table()
        .updateSchema()
        .renameColumn("device_id", "DeviceId")
        .deleteColumn("event_type")
        .commit();

    pipeline.configure("source: {extra-columns: ignore}");
    landJson(0, "\"device_id\":\"c\",\"event_type\":\"x\"");
    pipeline.ok("reprocess", "--process-time", FIRST);
    assertThat(column("DeviceId")).containsExactlyInAnyOrder("c", "b");
    pipeline.ok("verify");
    assertThat(pipeline.run("verify", "--deep").exits(6).out())
        .contains("device_id, which the table no longer has", "restate reprocess");
    pipeline.ok("reprocess", "--stale");
    assertThat(pipeline.ok("status").texts("next")).noneMatch(next -> next.contains("--stale"));
    assertThat(column("DeviceId")).containsExactlyInAnyOrder("c", "b");
    pipeline.ok("verify", "--deep");
  }

  @Test
  void partitionColumnThatNoFileFillsRefusesThePeriod() {
    Schema schema =
        TypeUtil.join(VIDEO, new Schema(optional(6, "event_day", Types.StringType.get())));
    engine.create(schema, PartitionSpec.builderFor(schema).identity("event_day").build(), Map.of());
    landJson(
        0, IntStream.range(0, 10).mapToObj(at -> "\"play_time_ms\":" + at).toArray(String[]::new));
    pipeline.run("load").exits(3).says("has no event_day", "partitioned by that column");

    pipeline
        .configure(TestPipeline.COLUMNS.replace("}", ", event_day: {type: string, from: $file}}"))
        .ok("load");
    assertThat(pipeline.partitions()).containsExactly("event_day=" + FIRST + ".json");
    pipeline.ok("verify", "--deep");
  }

  private Record record(Event event) {
    return GenericRecord.create(VIDEO)
        .copy(
            Map.of(
                "device_id",
                event.device(),
                "event_type",
                event.kind(),
                "event_time",
                LocalDateTime.ofInstant(event.time(), ZoneOffset.UTC),
                "play_time_ms",
                event.play(),
                "buffer_time_ms",
                event.buffer()));
  }

  /** Adds one file as a migration from Hive does: with names in another order, and no metrics. */
  private void appendWithoutIds(Map<Integer, List<Event>> periods) throws IOException {
    MessageType type =
        MessageTypeParser.parseMessageType(
            """
        message hive { optional binary process_time (STRING); optional int64 buffer_time_ms;
          optional int64 play_time_ms; optional int64 event_time (TIMESTAMP(MICROS,false));
          optional binary event_type (STRING); optional binary device_id (STRING); }""");
    Path file = pipeline.path("migrated.parquet");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(type).build()) {
      for (Map.Entry<Integer, List<Event>> period : periods.entrySet()) {
        for (Event event : period.getValue()) {
          writer.write(
              new SimpleGroup(type)
                  .append("process_time", Event.period(period.getKey()))
                  .append("buffer_time_ms", event.buffer())
                  .append("play_time_ms", event.play())
                  .append("event_time", DateTimeUtil.microsFromInstant(event.time()))
                  .append("event_type", event.kind())
                  .append("device_id", event.device()));
        }
      }
    }
    engine
        .table()
        .newAppend()
        .appendFile(
            DataFiles.builder(PartitionSpec.unpartitioned())
                .withPath(file.toString())
                .withFileSizeInBytes(Files.size(file))
                .withRecordCount(periods.values().stream().mapToInt(List::size).sum())
                .build())
        .commit();
  }

  private void landJson(int period, String... fields) {
    pipeline.land(
        Event.period(period) + ".json",
        Stream.of(fields).map(some -> "{" + TIME + "," + some + "}\n").collect(joining()));
  }

  private List<Object> column(String name) {
    return Lists.transform(
        IcebergSite.records(IcebergGenerics.read(engine.table())), row -> row.getField(name));
  }
}
