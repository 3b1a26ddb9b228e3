package restate.table.iceberg;

import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.NaNUtil;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import restate.table.StoredTable;
import restate.testing.Event;
import restate.testing.IcebergSite;
import restate.testing.OtherEngine;
import restate.testing.TestPipeline;

/** Values and partitions of a table that another engine has made, as Iceberg's reader sees them. */
class IcebergTypesIT {
  private static final String LONG_TEXT = "é".repeat(200);
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              required(1, "Id", Types.LongType.get()),
              required(2, "Event.Time", Types.TimestampType.withZone()),
              optional(3, "Process.Time", Types.StringType.get()),
              optional(4, "flag", Types.BooleanType.get()),
              optional(5, "small", Types.IntegerType.get()),
              optional(6, "ratio", Types.FloatType.get()),
              optional(7, "score", Types.DoubleType.get()),
              optional(8, "price", Types.DecimalType.of(9, 2)),
              optional(9, "total", Types.DecimalType.of(18, 2)),
              optional(10, "huge", Types.DecimalType.of(38, 2)),
              optional(11, "user name", Types.StringType.get()),
              optional(12, "bytes", Types.BinaryType.get()),
              optional(13, "born", Types.DateType.get()),
              optional(14, "seen", Types.TimestampType.withoutZone()),
              optional(15, "tags", Types.ListType.ofOptional(18, Types.StringType.get())),
              optional(
                  16,
                  "counts",
                  Types.MapType.ofOptional(
                      19, 20, Types.IntegerType.get(), Types.DoubleType.get())),
              optional(
                  17,
                  "Geo",
                  Types.StructType.of(
                      optional(21, "Zip-Code", Types.StringType.get()),
                      optional(22, "at", Types.TimestampType.withZone())))),
          Set.of(1));

  private static final List<String> VALUES =
      List.of(
          """
          "flag":true,"small":-7,"ratio":"NaN","score":-0.0,"price":"-1234567.89","total":"-0.01",\
          "huge":"-123456789012345678901234567890.12","user name":"LONGz","bytes":"/wA=","born":"1500-03-01",\
          "seen":"1200-01-02 03:04:05.678901","tags":["a",null],"counts":{"1":"NaN","2":null},\
          "geo":{"Zip-Code":"a/b","at":"1969-01-01T00:00:00.5Z"}"""
              .replace("LONG", LONG_TEXT),
          """
          "flag":false,"small":2147483647,"ratio":1.5,"score":"NaN","price":"0.05","total":"9999999999999999.99",\
          "huge":"1.00","user name":"LONGa","bytes":"AAE=","born":"9999-12-31","seen":"2300-01-01 00:00:00",\
          "tags":[],"counts":{},"geo":{}"""
              .replace("LONG", LONG_TEXT),
          "\"ratio\":-2.5,\"score\":\"Infinity\",\"price\":\"-0.05\",\"user name\":\"\"",
          "\"flag\":null");

  private static final List<String> READ =
      List.of(
          "true, -7, NaN, -0.0, -1234567.89, -0.01, -123456789012345678901234567890.12, "
              + LONG_TEXT
              + "z, ff00, 1500-03-01, 1200-01-02T03:04:05.678901, [a, null], {1=NaN, 2=null}, Record(a/b, 1969-01-01T00:00:00.500Z)",
          "false, 2147483647, 1.5, NaN, 0.05, 9999999999999999.99, 1.00, "
              + LONG_TEXT
              + "a, 0001, 9999-12-31, 2300-01-01T00:00, [], {}, Record(null, null)",
          "null, null, -2.5, Infinity, -0.05, null, null, , null, null, null, null, null, null",
          String.join(", ", Collections.nCopies(14, "null")));

  private final TestPipeline pipeline =
      TestPipeline.onIceberg().configure("event-time: event_time");
  private final OtherEngine engine = new OtherEngine(pipeline);

  @AfterEach
  void close() {
    engine.close();
  }

  static Stream<Arguments> tables() {
    return Stream.of(
        table(
            1,
            spec -> spec.day("Event.Time").alwaysNull("small"),
            Map.of("write.metadata.metrics.default", "full")),
        table(2, spec -> spec, Map.of("write.object-storage.enabled", "true")),
        table(
            3,
            spec -> spec.month("Event.Time").bucket("Id", 2),
            Map.of("write.parquet.compression-codec", "gzip")),
        table(
            2,
            spec ->
                spec.identity("Process.Time")
                    .truncate("price", 10)
                    .truncate("user name", 3)
                    .bucket("huge", 4)
                    .year("born")
                    .hour("seen"),
            Map.of("write.metadata.metrics.default", "none")),
        table(
            2,
            spec ->
                spec.identity("flag")
                    .identity("small")
                    .identity("score")
                    .identity("ratio")
                    .identity("total")
                    .identity("user name")
                    .identity("bytes")
                    .identity("born")
                    .identity("seen")
                    .identity("Geo.Zip-Code")
                    .bucket("Event.Time", 3),
            Map.of(
                "write.object-storage.enabled",
                "true",
                "write.object-storage.partitioned-paths",
                "false")));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void valuesSurviveALoadAndTheRewritingOfAMixedFile(
      PartitionSpec spec, Map<String, String> properties) {
    engine.create(SCHEMA, spec, properties);
    engine.table().replaceSortOrder().desc("score").commit();
    land(0, 0);
    land(1, 10);
    pipeline.ok("load");
    expect(0, 10);

    engine.compact();
    land(0, 20);
    pipeline.ok("reprocess", "--process-time", Event.period(0));
    expect(20, 10);
    pipeline.ok("verify", "--deep");
  }

  @Test
  void eventTimeMayBeTextOrADate() {
    for (Type type : List.of(Types.StringType.get(), Types.DateType.get())) {
      TestPipeline site = pipeline.neighbour().configure("");
      Schema schema = new Schema(required(1, "event_time", type));
      try (OtherEngine other = new OtherEngine(site)) {
        other.create(
            schema, PartitionSpec.builderFor(schema).bucket("event_time", 2).build(), Map.of());
        site.land(Event.period(0) + ".txt", "2017-01-10\n2017-01-11\n");
        site.ok("load");
        other.compact();
        site.land(Event.period(0) + ".txt", "2017-01-09\n");
        site.ok("reprocess", "--process-time", Event.period(0));
        assertThat(IcebergSite.records(IcebergGenerics.read(other.table())))
            .singleElement()
            .asString()
            .startsWith("Record(2017-01-09");
        site.ok("verify", "--deep");
      }
    }
  }

  @Test
  void typeThatNoColumnCanHaveIsRefused() {
    engine.create(
        TypeUtil.join(SCHEMA, new Schema(optional(23, "key", Types.UUIDType.get()))),
        PartitionSpec.unpartitioned(),
        Map.of());
    land(0, 0);
    pipeline.run("load").exits(2).says("cannot fill \"key uuid\"");
    assertThat(engine.table().properties()).doesNotContainKey(StoredTable.OWNER);
  }

  private static Arguments table(
      int version, UnaryOperator<PartitionSpec.Builder> fields, Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    all.put("format-version", "" + version);
    return Arguments.of(fields.apply(PartitionSpec.builderFor(SCHEMA)).build(), all);
  }

  private void land(int period, int firstId) {
    pipeline.land(
        Event.period(period) + ".json",
        IntStream.range(0, VALUES.size())
            .mapToObj(
                at ->
                    "{\"id\":"
                        + (firstId + at)
                        + ",\"Event.Time\":\"2017-01-11T23:30:00+02:00\","
                        + VALUES.get(at)
                        + "}\n")
            .collect(joining()));
  }

  private void expect(int... firstIds) {
    List<String> wanted = new ArrayList<>();
    for (int period = 0; period < firstIds.length; period++) {
      for (int at = 0; at < READ.size(); at++) {
        wanted.add(
            (firstIds[period] + at)
                + ", 2017-01-11T21:30Z, "
                + Event.period(period)
                + ", "
                + READ.get(at));
      }
    }
    Table table = engine.table();
    List<Record> rows = IcebergSite.records(IcebergGenerics.read(table));
    assertThat(rows).map(IcebergTypesIT::spell).containsExactlyInAnyOrderElementsOf(wanted);
    checkPartitions(table, rows);
    checkFilters(table, rows);
  }

  private static void checkPartitions(Table table, List<Record> rows) {
    Multiset<String> paths = HashMultiset.create();
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    for (Record row : rows) {
      key.partition(new InternalRecordWrapper(row.struct()).wrap(row));
      paths.add(key.toPath());
    }
    Multiset<String> stored = HashMultiset.create();
    for (FileScanTask task : IcebergSite.files(table)) {
      stored.add(task.spec().partitionToPath(task.partition()), (int) task.file().recordCount());
    }
    assertThat(stored).isEqualTo(paths);
  }

  /** No bound of a manifest or a footer may hide a row from a search for one of its values. */
  private static void checkFilters(Table table, List<Record> rows) {
    for (Record row :
        rows.stream()
            .filter(one -> one.getField("Process.Time").equals(Event.period(1)))
            .toList()) {
      StructLike internal = new InternalRecordWrapper(row.struct()).wrap(row);
      Expression filter = Expressions.alwaysTrue();
      for (int at = 0; at < row.size(); at++) {
        Types.NestedField field = table.schema().columns().get(at);
        if (field.type().isPrimitiveType()) {
          filter = Expressions.and(filter, equalTo(field.name(), internal.get(at, Object.class)));
        }
      }
      assertThat(IcebergSite.records(IcebergGenerics.read(table).where(filter)))
          .map(IcebergTypesIT::spell)
          .containsExactly(spell(row));
    }
  }

  private static Expression equalTo(String column, Object value) {
    if (value == null) {
      return Expressions.isNull(column);
    }
    return NaNUtil.isNaN(value) ? Expressions.isNaN(column) : Expressions.equal(column, value);
  }

  private static String spell(Record row) {
    return IntStream.range(0, row.size())
        .mapToObj(
            at ->
                row.get(at) instanceof ByteBuffer bytes
                    ? HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes))
                    : "" + row.get(at))
        .collect(joining(", "));
  }
}
