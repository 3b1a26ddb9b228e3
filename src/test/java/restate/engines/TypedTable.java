package restate.engines;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import restate.model.Column;
import restate.model.ColumnType;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A table with awkward values of every type, and the rows that an engine must find in it. */
record TypedTable(TestPipeline pipeline, List<Column> own, List<Storage.Key> timeKeys) {
  private static final List<Column> COLUMNS =
      List.of(
          column("id", "int"),
          column("event_time", "timestamp"),
          column("country", "string"),
          column("flag", "boolean"),
          column("tiny", "tinyint"),
          column("small", "smallint"),
          column("whole", "int"),
          column("big", "bigint"),
          column("single", "float"),
          column("double", "double"),
          column("cents", "decimal(9,2)"),
          column("money", "decimal(18,4)"),
          column("exact", "decimal(38,10)"),
          column("order", "string"),
          column("short", "varchar(3)"),
          column("fixed", "char(4)"),
          column("bytes", "binary"),
          column("day", "date"),
          column("moment", "timestamp"),
          column("moments", "array<timestamp>"),
          column("lookup", "map<string,array<decimal(9,2)>>"),
          column("nested", "struct<date:date,items:array<struct<n:int,s:string>>>"));

  /** The last row is in the second period, and the one before it is a straggler of the first. */
  private static final List<String> ROWS =
      TestFiles.read(Path.of("src/test/resources/engines/rows.jsonl")).lines().toList();

  static TypedTable fill(Storage storage, TestPipeline pipeline) {
    TypedTable table = new TypedTable(pipeline, COLUMNS, storage.timeKeys());
    table.fill("view: " + table.view() + "\n" + storage.yaml(), storage != Storage.ACID);
    return table;
  }

  /**
   * Fills an Iceberg table, whose columns have the nearest types that Iceberg has.
   *
   * @param time the type of the columns {@code event_time} and {@code moment}
   */
  static TypedTable fillIceberg(TestPipeline pipeline, String time, String yaml) {
    UnaryOperator<String> nearest =
        type ->
            type.replaceFirst("^(tiny|small)int", "int")
                .replaceFirst("^(var)?char.*", "string")
                .replaceFirst("^timestamp", time);
    List<Column> columns =
        COLUMNS.stream()
            .map(one -> column(one.name(), nearest.apply(one.type().toString())))
            .toList();
    TypedTable table = new TypedTable(pipeline, columns, List.of());
    table.fill(yaml, true);
    return table;
  }

  /**
   * Fills a new table through a load, a correction, a straggler and a compaction, each of which
   * could leave behind files that an engine would read.
   */
  private void fill(String yaml, boolean compacts) {
    String columns =
        own.stream()
            .map(column -> "  " + column.name() + ": " + column.type() + "\n")
            .collect(joining());
    pipeline.configure("columns:\n" + columns + yaml);
    int straggler = ROWS.size() - 2;

    pipeline.land("2017011200-1.jsonl", "{\"id\":0,\"event_time\":\"2017-01-11T12:00:00Z\"}\n");
    pipeline.ok("load");
    pipeline.land("2017011200-1.jsonl", String.join("\n", ROWS.subList(0, straggler)) + "\n");
    pipeline.ok("reprocess", "--process-time", "2017011200");
    pipeline.land("2017011200-2.jsonl", ROWS.get(straggler) + "\n");
    pipeline.land("2017011201-1.jsonl", ROWS.get(straggler + 1) + "\n");
    pipeline.ok("load");
    if (compacts) {
      pipeline.ok("compact", "--all", "--wait=5m");
    }
  }

  String name() {
    return pipeline.table();
  }

  String view() {
    return name() + "_by_time";
  }

  /** Checks every value of an engine's answer to {@code SELECT *} from the table. */
  void expect(JsonNode rows) {
    expect(rows, List.of());
  }

  /** Checks every value of an engine's answer to {@code SELECT *} from the view. */
  void expectInView(JsonNode rows) {
    expect(rows, List.of(column("event_date", "date"), column("event_hour_start", "timestamp")));
  }

  /** Checks an answer that has only these columns, and the {@code id}. */
  void expectOnly(JsonNode rows, String... names) {
    Set<String> chosen = Sets.union(Set.of("id"), Set.of(names));
    compare(rows, own.stream().filter(column -> chosen.contains(column.name())).toList());
  }

  private void expect(JsonNode rows, List<Column> added) {
    List<Column> columns = new ArrayList<>(own);
    timeKeys.forEach(key -> columns.add(column(key.name(), key.type())));
    columns.add(column("process_time", "string"));
    columns.addAll(added);
    compare(rows, columns);
  }

  private void compare(JsonNode rows, List<Column> columns) {
    assertThat(rows.isArray()).as("%s", rows).isTrue();
    assertThat(rows)
        .hasSameSizeAs(ROWS)
        .allSatisfy(
            row ->
                assertThat(row.fieldNames())
                    .toIterable()
                    .containsExactlyInAnyOrderElementsOf(Lists.transform(columns, Column::name)));
    Stream<JsonNode> wanted = IntStream.range(0, ROWS.size()).mapToObj(this::wanted);
    assertThat(Maps.difference(cells(rows.valueStream(), columns), cells(wanted, columns)))
        .as("%s, as (found, wanted)", name())
        .hasToString("equal");
  }

  private JsonNode wanted(int index) {
    ObjectNode row = (ObjectNode) Values.parse(ROWS.get(index));
    LocalDateTime time = Values.time(row.get("event_time").asText());
    for (Storage.Key key : timeKeys) {
      row.put(key.name(), DateTimeFormatter.ofPattern(key.pattern(), Locale.ROOT).format(time));
    }
    return row.put("process_time", index == ROWS.size() - 1 ? "2017011201" : "2017011200")
        .put("event_date", time.toLocalDate().toString())
        .put("event_hour_start", time.truncatedTo(ChronoUnit.HOURS).toString());
  }

  private static Map<String, String> cells(Stream<JsonNode> rows, List<Column> columns) {
    Map<String, String> cells = new TreeMap<>();
    rows.forEach(
        row ->
            columns.forEach(
                column ->
                    cells.put(
                        column.name() + " of row " + row.get("id").asText(),
                        Values.spell(row.path(column.name()), column.type()))));
    return cells;
  }

  private static Column column(String name, String type) {
    return new Column(name, ColumnType.parse(type));
  }
}
