package restate.rows.compute;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.config.Configuration;
import restate.error.Refusal;
import restate.format.InputFile;
import restate.format.ReadHints;
import restate.format.catalog.Formats;
import restate.model.Column;
import restate.model.Grain;
import restate.model.MaskKey;
import restate.model.PackedRows;
import restate.model.PeriodId;
import restate.model.ReadSpec;
import restate.model.Reject;
import restate.model.RowBatch;
import restate.model.RowShape;
import restate.model.RowSink;
import restate.model.StorageLimits;
import restate.rows.RowReader;
import restate.storage.Json;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** Each file is read by the fast and by the general reader, which must agree. */
class ComputedColumnsTest {
  private static final MaskKey KEY = new MaskKey("key");
  private static final String TIME = "2017-01-12T00:00:00Z";

  @TempDir Path folder;

  private int packed;

  @Test
  void computesDropsAndRejectsWithTheColumnAndTheCause() throws IOException {
    ReadSpec spec =
        spec(
            """
        columns:
          event_time: timestamp
          amount: {type: "decimal(12,3)", stored: false}
          n: {type: int, stored: false}
          cents: {type: smallint, sql: "amount * 100"}
          each: {type: double, sql: "cents / n"}
        source:
          drop: [{sql: "cents < 0"}]
        """);
    assertThat(
            read(
                spec,
                json(
                    "'amount': 1.5, 'n': 2",
                    "'amount': -2, 'n': 0",
                    "'n': 1",
                    "'amount': 'x'",
                    "'amount': 1, 'n': 'y'",
                    "'amount': 0.001",
                    "'amount': 999",
                    "'amount': 1, 'n': 0")))
        .satisfiesExactly(
            row -> assertThat(row).isEqualTo(TIME + " 150 75.0"),
            row -> assertThat(row).isEqualTo("dropped"),
            row -> assertThat(row).isEqualTo(TIME + " null null"),
            row -> assertThat(row).startsWith("amount is \"x\", which is not a decimal(12,3)"),
            row -> assertThat(row).startsWith("n is \"y\", which is not an int"),
            row -> assertThat(row).startsWith("cents cannot be computed: "),
            row -> assertThat(row).startsWith("cents cannot be computed: "),
            row -> assertThat(row).startsWith("each cannot be computed: ").contains("zero"));
    assertThat(packed).isEqualTo(2);
  }

  @Test
  void everyTypePassesThroughAnExpressionUnchanged() throws IOException {
    Map<String, String> values =
        Map.ofEntries(
            Map.entry("boolean", "true"),
            Map.entry("bigint", "-9223372036854775808"),
            Map.entry("float", "0.1"),
            Map.entry("double", "1e-7"),
            Map.entry("decimal(18,4)", "-99999999999999.9999"),
            Map.entry("decimal(9,2)", "-1.5"),
            Map.entry("decimal(38,2)", "1e30"),
            Map.entry("varchar(5)", "'é😀'"),
            Map.entry("string", "''"),
            Map.entry("binary", "'AQI='"),
            Map.entry("date", "'1901-02-03'"),
            Map.entry("timestamp", "'1950-01-01T00:00:00.123456Z'"),
            Map.entry("timestamp with local time zone", "'2300-01-01T00:00:00+02:00'"),
            Map.entry("array<int>", "[1, null]"),
            Map.entry("map<string,date>", "{'k': '2017-01-01'}"));
    for (Map.Entry<String, String> value : values.entrySet()) {
      String columns = "columns:\n  event_time: timestamp\n  a: {type: \"%1$s\"%2$s}\n%3$s";
      ReadSpec plain = spec(String.format(Locale.ROOT, columns, value.getKey(), "", ""));
      ReadSpec computed =
          spec(
              String.format(
                  Locale.ROOT,
                  columns,
                  value.getKey(),
                  ", stored: false",
                  "  b: {type: \"" + value.getKey() + "\", sql: a}\nsource: {zone: Asia/Tokyo}"));
      String file = json("'a': " + value.getValue(), "'a': null");
      assertThat(read(computed, file))
          .as(value.getKey())
          .isEqualTo(read(plain, file))
          .allMatch(row -> row.startsWith(TIME));
    }
  }

  @ParameterizedTest
  @CsvSource({"''", "'v,day,seconds\n'"})
  void computedEventTimeTakesNoPositionAndKeepsTheFastPath(String header) throws IOException {
    ReadSpec spec =
        spec(
            """
        columns:
          v: {type: string, stored: false}
          period: {type: string, sql: "concat(v, process_time)"}
          day: {type: date, stored: false}
          seconds: {type: string, stored: false}
          event_time: {type: timestamp, sql: "CASE WHEN v = 'a' THEN concat(day, ' 00:00:', seconds) END"}
        """);
    assertThat(read(spec, header + "a,2017-01-12,07\na,2017-01-11,08\nb,2017-01-11,09\n"))
        .containsExactly(
            "a2017011201 2017-01-12T00:00:07Z",
            "a2017011201 2017-01-11T00:00:08Z",
            "event_time is missing, and a row needs an event time");
    assertThat(packed).isPositive();
  }

  @Test
  void unstoredColumnIsCheckedThoughNothingReadsIt() throws IOException {
    ReadSpec spec =
        spec(
            "columns: {event_time: timestamp, n: {type: int, stored: false}, line: {type: int, from: $line, stored: false}}");
    assertThat(read(spec, json("'n': 1", "'n': 'x'")))
        .containsExactly(TIME, "n is \"x\", which is not an int");
    RowShape asking = shape(spec).withUnstored(spec.unstoredColumns());
    assertThat(read(spec, asking, json("'n': 7"))).containsExactly(TIME + " 7 1");
  }

  @Test
  void replayKeepsItsValuesAfterTheTableHasChanged() throws IOException {
    ReadSpec spec =
        spec(
            "columns: {event_time: timestamp, n: int, u: {type: int, stored: false}, text: {type: string, sql: \"concat(n, u)\"}}");
    ReadSpec recorded = Json.parse(Json.bytes(spec), ReadSpec.class).orElseThrow();
    List<Column> now =
        spec("columns: {event_time: timestamp, n: double, text: string, u: int}").columns();
    assertThat(recorded).isEqualTo(spec);
    assertThat(
            read(
                recorded,
                new RowShape(now, "event_time", Grain.HOUR, StorageLimits.of(null)),
                json("'n': 1, 'u': 2")))
        .containsExactly(TIME + " 1.0 12 null");
  }

  @Test
  void masksHoldOnBothSidesOfAnExpression() throws IOException {
    ReadSpec spec =
        spec(
            """
        columns:
          event_time: timestamp
          phone: {type: string, mask: hmac, stored: false}
          seen: {type: string, sql: phone}
          email: {type: "varchar(9)", stored: false}
          person: {type: string, sql: "lower(email)", mask: hmac}
          n: int
          rest: {type: string, from: $rest}
        """);
    List<String> rows =
        read(
            spec,
            json(
                "'phone': 'hush', 'email': 'HUSH@X'",
                "'email': 'hush@x', 'n': 'x'",
                "'email': 'hush@too.long'"));
    assertThat(rows)
        .containsExactly(
            String.join(
                " ",
                TIME,
                KEY.mask("hush".getBytes(UTF_8)),
                KEY.mask("hush@x".getBytes(UTF_8)),
                "null null"),
            "n is \"x\", which is not an int",
            "email has a hidden value that does not fit a varchar(9)");
  }

  @Test
  @Tag("slow")
  void patternThatIsGivenUpOnTooOftenRefusesTheFile() throws IOException {
    ReadSpec spec =
        spec(
            "columns: {event_time: timestamp, s: string, b: {type: boolean, sql: \"s RLIKE '(.*a){12}b'\"}}");
    String slow = json("'s': '" + "a".repeat(60) + "'");
    assertThat(read(spec, slow + json("'s': 'x'")))
        .satisfiesExactly(
            row -> assertThat(row).startsWith("b cannot be computed"),
            row -> assertThat(row).endsWith("x false"));
    assertThatThrownBy(() -> read(spec, slow.repeat(50_000)))
        .isInstanceOf(Refusal.class)
        .hasMessageContaining("in more than 100 records, b cannot be computed");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      c: {type: int, sql: c + 1} | | c itself
      c: {type: int, sql: z + 1} | | z, which is below
      c: {type: int, sql: nope} | | nope
      c: {type: int, sql: a +} | | the sql of c
      c: {type: int, sql: } | | is empty
      c: {type: double, sql: rand()} | | the sql of c
      c: {type: int, sql: a, from: b} | | with from or join
      c: {type: string, sql: a, mask: hmac} | | hides nothing
      c: {type: timestamp, stored: false} | event-time: c | must be stored
      c: {type: int, stored: maybe} | | true or false
      c: {type: int, stored: false} | partition-by: [c] | stored: false
      c: {type: int, stored: false} | unique: {key: [c]} | stored: false
      c: {type: int, stored: false} | expect: {not-null: {c: 9%}} | not a column of the table
      c: int | source: {drop: [{sql: nope = 1}]} | nope
      c: {type: int, sql: a} | source: {drop: [{field: C, missing: true}]} | C is computed
      c: int | source: {drop: [{sql: c = 1, field: c, equals: 1}]} | sql alone
      """)
  void badSettingsAreRefusedWithTheirLine(String column, String other, String message) {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .configure(
                "columns:\n  event_time: timestamp\n  a: int\n  "
                    + column
                    + "\n  z: int\n"
                    + (other == null ? "" : other));
    pipeline.run("load").exits(2).says("restate.yaml, line ", message);
    assertThat(pipeline.path("state")).doesNotExist();
  }

  private static String json(String... records) {
    StringBuilder lines = new StringBuilder();
    for (String fields : records) {
      lines.append("{'event_time': '" + TIME + "', " + fields + "}\n");
    }
    return lines.toString().replace('\'', '"');
  }

  private ReadSpec spec(String yaml) {
    ReadSpec spec = Configuration.draft(yaml, folder, Formats.ALL).readSpec();
    return spec.withShaping(spec.shaping().withMasks(spec.shaping().masked(), KEY.fingerprint()));
  }

  private static RowShape shape(ReadSpec spec) {
    return new RowShape(spec.storedColumns(), spec.eventTime(), Grain.HOUR, StorageLimits.of(null));
  }

  private List<String> read(ReadSpec spec, String text) throws IOException {
    return read(spec, shape(spec), text);
  }

  private List<String> read(ReadSpec spec, RowShape shape, String text) throws IOException {
    Path path = Files.writeString(folder.resolve("events"), text);
    ReadHints hints =
        ReadHints.fresh(Optional.of(new PeriodId("2017011201"))).withMaskKey(Optional.of(KEY));
    InputFile file =
        new InputFile("events", TestLocations.of(path), Files.size(path), hints, position -> {});
    List<String> fast = read(file, spec, shape, true);
    assertThat(read(file, spec, shape, false)).isEqualTo(fast);
    return fast.subList(0, fast.size() - 1);
  }

  private List<String> read(InputFile file, ReadSpec spec, RowShape shape, boolean fastPath) {
    List<String> seen = new ArrayList<>();
    RowSink sink =
        new RowSink() {
          @Override
          public void rows(RowBatch rows) {
            packed += rows instanceof PackedRows.Slice ? rows.size() : 0;
            rows.forEach(
                row -> seen.add(Arrays.deepToString(row.values()).replaceAll("^\\[|]$|,", "")));
          }

          @Override
          public void reject(Reject reject) {
            assertThat(reject.raw()).doesNotContainIgnoringCase("hush");
            seen.add(reject.reason());
          }

          @Override
          public void dropped() {
            seen.add("dropped");
          }
        };
    Map<String, Long> nulls = RowReader.read(file, spec, shape, sink, fastPath).unstoredNulls();
    seen.add(nulls.toString());
    return seen;
  }
}
