package restate.rows;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.model.MaskKey;
import restate.testing.CheckRunner;
import restate.testing.TestPipeline;

class ShapingTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "field: c.isTest, equals: true | 'c':{'isTest':true} | 'c':{'isTest':false}",
        "field: is_test, equals: true | 'isTest':'TRUE' | 'isTest':null",
        "field: n, in: [1, 2.0] | 'n':2 | 'n':20",
        "field: s, equals: '01' | 's':'01' | 's':'1'",
        "field: s, matches: 'qa-.*' | 's':'qa-1' | 's':'x-qa-1'",
        "field: s, matches: '^qa-' | 's':'qa-1' | 's':'x-qa-1'",
        "field: s, missing: true | 's':'' | 's':'x'",
        "field: other, missing: false | 'other':0,'n':'not a number' | 's':'x'",
      })
  void ruleDropsOnlyWhatMeetsIt(String rule, String dropped, String kept) {
    CheckRunner checker =
        new CheckRunner(folder, "n: int, s: string").source("drop: [{" + rule + "}]");

    assertThat(
            checker.rows(
                Stream.of(dropped, kept)
                    .map(fields -> ("{'event_time':'$T'," + fields + "}\n").replace('\'', '"'))
                    .collect(joining())))
        .hasSize(1);
    assertThat(checker.report().get("dropped").asInt()).isOne();
    assertThat(checker.rows(("{'event_time':'$T'," + kept + "}").replace('\'', '"'))).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", time-format: \"yyyy-MM-dd'T'HH:mm:ssX\""})
  void timeOutsideItsRangeIsAReject(String otherKeys) {
    CheckRunner checker =
        new CheckRunner(folder, "n: int")
            .inPeriod("2017011200")
            .source("event-time-range: {past: 2d, future: 1h}, max-rejects: 3" + otherKeys);

    assertThat(
            checker.rows(
                "1970-01-01T00:00:07Z\t1\n2017-01-09T23:59:59Z\t2\n2017-01-10T00:00:00Z\t3\n2017-01-12T01:59:59Z\t4\n2017-01-12T02:00:00Z\t5\n"))
        .containsExactly("[`2017-01-10T00:00:00Z`,3]", "[`2017-01-12T01:59:59Z`,4]");
    assertThat(checker.report().at("/rejects/0/reason").asText())
        .contains("source.event-time-range");
  }

  @Test
  void ambiguousMaskedFieldIsNamedAfterOtherFaults() {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .with(MaskKey.VARIABLE, "Jefe")
            .configure("columns: {event_time: timestamp, mail: {type: string, mask: hmac}}");
    String record =
        "{\"event_time\":\"2017-01-12T00:00:00Z\",\"Mail\":\"secret\",\"MAIL\":\"secret\"";
    pipeline.land("2017011200.json", record + ",\"extra\":1}\n" + record + "}");

    assertThat(pipeline.run("check", "landing").out())
        .contains("line 1: there is no column for the field")
        .contains("line 2: the field \"MAIL\" is there twice")
        .doesNotContain("secret");
  }

  @Test
  void maskIsTheHmacOfTheValueAndTakesItOutOfOtherColumns() {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .with(MaskKey.VARIABLE, "Jefe")
            .configure(
                "columns: {event_time: timestamp, mail: {type: string, from: [who.mail, old], mask: hmac}, who: string, rest: {type: string, from: $rest}}");
    pipeline.land(
        "2017011200.json",
        "{'event_time':1484168503,'who':{'mail':'what do ya want for nothing?','id':1},'old':'clear'}\n{'event_time':1484168503}"
            .replace('\'', '"'));

    // The expected mask is test case 2 of RFC 4231.
    assertThat(
            pipeline
                .run("check", "--rows", "landing")
                .exits(0)
                .out()
                .replace('"', '\'')
                .lines()
                .map(row -> row.substring(row.indexOf("'mail'"))))
        .containsExactly(
            "'mail':'5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843','who':'{\\'id\\':1}','rest':null}",
            "'mail':null,'who':null,'rest':null}");
    pipeline
        .with(MaskKey.VARIABLE, "")
        .run("check", "landing")
        .exits(2)
        .says("RESTATE_MASK_KEY is not set");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "source: {drop: [{field: a}]} | one of equals",
        "source: {drop: [{field: a, equals: 1, missing: true}]} | one of equals",
        "source: {drop: [{field: a, matches: '('}]} | source.drop.matches cannot be",
        "source: {drop: [test]} | key: value",
        "source: {event-time-range: {past: soon}} | whole number and a unit",
        "source: {redelivery: never} | warn or refuse",
        "unique: {key: [nope]} | the columns are",
        "unique: {within: 1h} | needs a key",
        "unique: {key: device_id, within: 90d} | at most 750 periods",
        "expect: {max-shrink: 5} | use a share",
        "expect: {not-null: {nope: 99%}} | not a column",
        "view: a.b.c | view cannot be",
      })
  void badRuleIsNamedWithItsLine(String yaml, String message) {
    new TestPipeline(folder)
        .configure(TestPipeline.COLUMNS + yaml)
        .run("load")
        .exits(2)
        .says("restate.yaml, line 5", message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a: {type: int, mask: hmac} | must be a string",
        "a: {type: string, mask: md5} | use hmac",
        "a: {type: string, mask: hmac}, b: {type: string, from: A} | would show it",
      })
  void maskThatCouldNotHoldIsRefused(String columns, String message) {
    new CheckRunner(folder, columns).check("").exits(2).says(message);
  }

  @Test
  void columnBelowAnIgnoredFieldStillLosesTheMaskedValue() {
    TestPipeline pipeline =
        new TestPipeline(folder)
            .with(MaskKey.VARIABLE, "key")
            .configure(
                "columns: {event_time: timestamp, traits: {type: string, from: who.traits}, mail: {type: string, from: who.traits.mail, mask: hmac}}\nsource: {ignore-fields: [who]}");
    pipeline.land(
        "2017011200.json",
        "{'event_time':1484168503,'who':{'traits':{'plan':'gold','mail':'hush'}}}"
            .replace('\'', '"'));

    assertThat(pipeline.run("check", "--rows", "landing").exits(0).out())
        .contains("gold")
        .doesNotContain("hush");
  }
}
