package restate.command.load;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.storage.Json;
import restate.testing.CheckRunner;
import restate.testing.TestPipeline;

class TypesIT {
  /** A column's name and type, the text in the file, and the JSON that a query gives for it. */
  private record Case(String name, String type, String text, String json) {}

  private static final List<Case> CASES =
      List.of(
          new Case("select", "boolean", "TRUE", "true"),
          new Case("from", "tinyint", "-128", "-128"),
          new Case("order", "smallint", "32767", "32767"),
          new Case("user", "int", "-2147483648", "-2147483648"),
          new Case("table", "bigint", "9223372036854775807", "9223372036854775807"),
          new Case("float", "float", "0.1", "0.1"),
          new Case("double", "double", "1e-300", "1.0E-300"),
          new Case(
              "exact",
              "decimal(38,10)",
              "1234567890123456789012345678.0123456789",
              "1234567890123456789012345678.0123456789"),
          new Case(
              "group",
              "string",
              " a\\b 'q' ${x} \u0001 日本 😀",
              "\" a\\\\b 'q' ${x} \\u0001 日本 😀\""),
          new Case(
              "list",
              "array<string>",
              "[\"a\\u0002\\t\\r\\n\",null,\"\"]",
              "\"[\\\"a\\\\u0002\\\\t\\\\r\\\\n\\\",null,\\\"\\\"]\""),
          new Case("map", "map<int,array<int>>", "{\"1\":[]}", "\"{1:[]}\""),
          new Case(
              "struct",
              "struct<date:date,n:int>",
              "{\"date\":\"2017-01-11\"}",
              "\"{\\\"date\\\":\\\"2017-01-11\\\",\\\"n\\\":null}\""),
          new Case("short", "varchar(3)", "é日本", "\"é日本\""),
          new Case("fixed", "char(4)", "ab", "\"ab  \""),
          new Case("bytes", "binary", "AAkKXP8=", "\"AAkKXP8=\""),
          new Case("date", "date", "1500-02-28", "\"1500-02-28\""),
          new Case(
              "timestamp",
              "timestamp",
              "2017-03-26T03:30:00.123456789+02:00",
              "\"2017-03-26T01:30:00.123456789Z\""),
          new Case("early", "timestamp", "0001-01-01 00:00:00", "\"0001-01-01T00:00:00Z\""),
          new Case("before", "timestamp", "1969-12-31 23:59:58.5", "\"1969-12-31T23:59:58.500Z\""),
          new Case("late", "timestamp", "9999-12-31 23:59:59.999", "\"9999-12-31T23:59:59.999Z\""));

  private final TestPipeline pipeline = TestPipeline.create();

  @ParameterizedTest
  @ValueSource(strings = {"orc", "parquet", "textfile"})
  @Tag("slow")
  void everyTypeAndNullSurvive(String format) {
    pipeline.configure(
        "stored-as: "
            + format
            + "\ncolumns:\n  event_time: timestamp\n"
            + CASES.stream().map(c -> "  " + c.name() + ": " + c.type() + "\n").collect(joining()));
    pipeline.land(
        "2017011200-1.txt",
        "2017-01-11T21:00:00Z\t"
            + CASES.stream().map(Case::text).collect(joining("\t"))
            + "\n2017-01-11T22:00:00Z"
            + "\t\\N".repeat(CASES.size())
            + "\n");

    pipeline.ok("load");

    String fraction = format.equals("parquet") ? ".123456Z" : ".123456789Z";
    assertThat(pipeline.ok("query", "SELECT * FROM " + pipeline.table()).out())
        .contains(
            CASES.stream()
                .map(c -> "\"" + c.name() + "\":" + c.json().replace(".123456789Z", fraction))
                .toList())
        .contains(CASES.stream().map(c -> "\"" + c.name() + "\":null").toList());
    pipeline.ok("verify", "--deep");
  }

  @ParameterizedTest
  @ValueSource(strings = {"orc", "parquet", "textfile"})
  void awkwardTextSurvives(String format) {
    List<String> texts =
        List.of(
            "", " ", "\\N", "\\", "a\\", "\\n", "\t", "a\nb", "\r\n", "\u0001", "\0", "'\"", "${x}",
            "NULL", "עברית");
    pipeline.configure(
        "stored-as: " + format + "\ncolumns: {event_time: timestamp, s: string, t: string}");
    pipeline.land(
        "2017011200-1.jsonl",
        texts.stream()
            .map(s -> Json.text(Map.of("event_time", CheckRunner.TIME, "s", s, "t", s)))
            .collect(joining("\n")));

    pipeline.ok("load");

    JsonNode rows = pipeline.query("SELECT s, t FROM $T");
    assertThat(rows.findValuesAsText("s")).isEqualTo(texts);
    assertThat(rows.findValuesAsText("t")).isEqualTo(texts);
  }

  @Test
  @Tag("slow")
  void columnThatAFormatCannotKeepIsRefusedAndWorksInText() {
    String columns = "\ncolumns: {event_time: timestamp with local time zone, two words: int}";
    pipeline.land("2017011200-1.txt", "2017-01-12T01:30:00.5+02:00\t1\n");
    pipeline
        .configure("stored-as: orc" + columns)
        .run("load")
        .exits(2)
        .says("cannot keep event_time");
    pipeline
        .configure("stored-as: parquet" + columns.replace(" with local time zone", ""))
        .run("load")
        .exits(2)
        .says("\"two words\"");
    pipeline.configure("stored-as: textfile" + columns);

    pipeline.ok("load");

    JsonNode row = pipeline.query("SELECT * FROM $T").get(0);
    assertThat(row.get("event_time").asText()).isEqualTo("2017-01-11T23:30:00.500Z");
    assertThat(row.get("event_hour").asText()).isEqualTo("23");
  }
}
