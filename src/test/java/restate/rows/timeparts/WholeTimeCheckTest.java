package restate.rows.timeparts;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import java.nio.file.Path;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CommandResult;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;
import restate.testing.ZonedFeed;

class WholeTimeCheckTest {
  private TestPipeline pipeline;

  @BeforeEach
  void start(@TempDir Path folder) {
    pipeline = new TestPipeline(folder);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '\\',
      value = {
        "tz: string ^^ event_time,tz~<mix=$D $C>,<mix=xxx> ^ join: [event_time, tz]",
        "tz: string ^^ event_time,tz~<+02=$D $C>,+02:00 ^ source.zone",
        "tz: string ^ name-zone: Europe/Berlin ^ event_time,tz~<+01=$D $C>,CET ^ join: [event_time, tz]",
        "tz: string ^ zone: Europe/Berlin, name-zone: UTC ^ event_time,tz~<mix=$D $C>,<mix=VV> ^ join: [event_time, tz]",
        "a: string, b: string ^^ <mix=$D $C>\tlamp\t<mix=xx> ^ join: [event_time, b]",
        "a: string ^^ <mix=$D $C>|<mix=z> ^ join: [event_time, a]",
        "a: string ^ extra-columns: ignore ^ {`event_time`:`<mix=$D $C>`,`timeZone`:`<mix=VV>`} ^ join: [event_time, timeZone]",
        "r: {type: string, from: $rest} ^^ {`event_time`:`<mix=$D $C>`,`ctx`:{`utcOffset`:<mix=minutes>}} ^ ctx.utcOffset",
        "a: string ^ ignore-fields: [tz] ^ event_time,a,tz~<mix=$D $C>,x,<mix=VV> ^ join: [event_time, tz]",
        "offset: int ^^ event_time,offset~<mix=$D $C>,<mix=minutes> ^ the producer must write zones",
        "utc_offset: string ^^ event_time,utc_offset~<Z=$D $C>,<mix=xxx> ^ source.zone",
        "tz_offset: int ^^ event_time,tz_offset~<Z=$D $C>,<mix=minutes> ^ source.zone",
        "tz: string ^ zone: Europe/Paris, name-zone: UTC ^ event_time,tz~<-05=$D $C>,-05:00 ^ source.ignore-fields",
        "ampm: string ^^ event_time,ampm~<-02=$D $C>,PM ^ source.ignore-fields",
        "millis: int ^^ event_time,millis~<Z=$D $C>,<Z=SSS> ^ join: [event_time, millis]",
        "nanos: int ^^ <Z=$D'T'$CX>,<Z=n> ^ join: [event_time, nanos]",
        "ms: int ^^ event_time,ms~<Z=$D $C>,9$N8 ^ from: ms",
        "a: int, b: string ^^ <Z=$D $C,SSS>,x ^ source.delimiter",
        "time: string ^^ event_time,time~<Z=$D>,<Z=$C> ^ join: [event_time, time]",
        "half: string ^ zone: '+04:00', name-zone: UTC ^ event_time,half~<+04=$D hh:mm:ss>,<+04=a> ^ AM or PM",
        "utc_time: timestamp ^^ event_time,utc_time~<+01=$D $C>,<Z=$D $C> ^ the same time in UTC",
        "m: string ^ line-pattern: '(?<event_time>.{19}) (?<m>.*)' ^ <mix=$D $C z> up ^ source.line-pattern",
        "m: string ^ line-pattern: '(?<event_time>.{19}) .{5} (?<m>.*)' ^ <+02=$D $C xx> up ^ source.line-pattern",
        "m: string ^ line-pattern: '(?<event_time>.{19}) (?<m>.*)' ^ <+04=$D hh:mm:ss a> up ^ source.line-pattern",
        "m: string ^ line-pattern: '(?<event_time>.{19})(?<m>.*)' ^ <Z=$D $C,SSS> up ^ a fraction of a second",
        "m: string ^ zone: Europe/Berlin, line-pattern: '(?<event_time>.{19}) (?<m>.*)' ^ <America/Chicago=$D $C z> up ^ a time zone",
        "m: string ^^ <Z=$D $C,SSS> INFO up ^ source.line-pattern",
        "a: string, b: string ^ delimiter: space ^ <+02=$D'T'$C xx> GET ^ join: [event_time, a]",
      })
  void partInAnotherFieldRefusesTheFile(
      String columns, String source, String template, String advice) {
    check("event_time: timestamp, " + columns, source, template).exits(3).says(advice);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '\\',
      value = {
        "tz: string ^^ event_time,tz~<Z=$D $C>,<mix=VV>",
        "tz: string ^^ event_time,tz~<Z=$D $C>,UTC",
        "tz: string ^^ event_time,tz~<mix=$D $Cxxx>,<mix=VV>",
        "tz: string ^ zone: UTC ^ event_time,tz~<Z=$D $C>,Asia/Tokyo",
        "tz: string ^ zone: America/Chicago ^ event_time,tz~<America/Chicago=$D $C>,CST",
        "user_tz: string ^^ event_time,user_tz~<Z=$D $C>,Asia/Tokyo",
        "utc_offset: string ^ zone: UTC ^ event_time,utc_offset~<Z=$D $C>,<mix=xxx>",
        "user_am_pm: string ^^ event_time,user_am_pm~<Z=$D $C>,PM",
        "code: string, action: string ^^ <Z=$D $C>,03522$N,click",
        "region: string ^^ event_time,region~<Z=$D $C>,WEST",
        "offset: bigint ^^ event_time,offset~<Z=$D $C>,120$N",
        "offset: bigint ^^ event_time,offset~<Z=$D $C>,$N",
        "item: string, airport: string ^^ <Z=$D $C>,bag,IST",
        "delta: int ^^ <Z=$D $C>,-$N",
        "duration_ms: int ^^ event_time,duration_ms~<Z=$D $C>,9$N8",
        "took: {type: int, from: ms} ^^ event_time,ms~<Z=$D $C>,9$N8",
        "millis: int ^^ event_time,millis~<Z=$D $C>,9$N80",
        "millis: int ^^ event_time,millis~<Z=$D $C.SSS>,9$N8",
        "count: int ^^ <Z=$D $C>,9$N8",
        "status: string ^^ <Z=$D $C>,20$N OK",
        "amount: int, unit: string ^^ <Z=$D $C>,1$N5,kg",
        "expires: timestamp ^^ event_time,expires~<Z=$D $C>,<+01=$D'T'$C'Z'>",
        "m: string ^^ <Z=$D $C,SSS>|up",
        "m: string ^ line-pattern: '(?<event_time>.{19}) (?<m>.*)' ^ <Z=$D $C> GET /",
        "m: string ^ line-pattern: '(?<event_time>.{19}) (?<m>.*)' ^ <Z=$D $C> UTC up",
      })
  void rightTimesAreReadInSilence(String columns, String source, String template) {
    CommandResult check = check("event_time: timestamp, " + columns, source, template);

    assertThat(ZonedFeed.column(check, "event_time")).isEqualTo(ZonedFeed.times(template));
    assertThat(check.err()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      quoteCharacter = '\\',
      value = {
        "event_time,tz~<mix=$D $C>,<mix=xxx>",
        "<mix=$D $C>,<mix=z>",
        "{`event_time`:`<mix=$D'T'$C>`,`tz`:`<mix=VV>`}",
      })
  void adviceOfTheRefusalGivesTheRightTimes(String template) {
    CommandResult check =
        check("event_time: {type: timestamp, join: [event_time, tz]}, tz: string", "", template);

    assertThat(ZonedFeed.column(check, "event_time")).isEqualTo(ZonedFeed.times(template));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '^',
      value = {
        "a: string, user_timezone: string ^^ a,user_timezone ^ x,<mix=VV>",
        "a: string, user_timezone: string ^^ a,user_timezone ^ x,Asia/Tokyo",
        "a: string, zone: int ^^ a,zone ^ x,3",
        "a: string, offset: int ^^ a,offset ^ x,1",
        "a: string, origin: string ^^ a,origin ^ x,IST",
        "country: string ^^ country ^ PT",
        "delta: int ^^ delta ^ -1",
        "shift: string ^^ shift ^ PM",
        "a: string ^ ignore-fields: [ampm] ^ ampm,a ^ PM,x",
        "a: string ^ zone: UTC, ignore-fields: [tz] ^ tz,a ^ -01:00,x",
      })
  void lateRowsAreReadAsTheyAre(String columns, String source, String header, String values) {
    CommandResult check =
        check(
            "event_time: timestamp, " + columns,
            source,
            "event_time," + header + "~2024-03-05 09:1$N:00," + values);

    assertThat(ZonedFeed.column(check, "event_time"))
        .containsExactly("2024-03-05T09:10:00Z", "2024-03-05T09:11:00Z", "2024-03-05T09:12:00Z");
  }

  @Test
  void oneRowThatIsLateByItsUsersOffsetProvesNothing() {
    pipeline.configure("columns: {event_time: timestamp, user_tz: string}");
    pipeline.land(
        ZonedFeed.FILE, "2024-03-05 10:00:01,UTC\n2024-03-05 05:30:01,America/New_York\n");

    pipeline.ok("check", "landing");
  }

  @Test
  void offsetOfTheRepeatedHourAgreesWithTheZone() {
    pipeline.configure(
        "columns: {event_time: timestamp, tz: string}\nsource: {zone: Europe/Paris, name-zone: UTC}");
    pipeline.land("2023102901.csv", "2023-10-29 02:30:01,+01:00\n");

    assertThat(ZonedFeed.column(pipeline.run("check", "--rows", "landing"), "event_time"))
        .containsExactly("2023-10-29T01:30:01Z");
  }

  @ParameterizedTest
  @CsvSource({"2024-03-05, 15:10:01, a time of day", "2024-03-05 03:10:01, PM, AM or PM"})
  void partInABinaryFileIsFoundUnderAnyName(String time, String part, String what) {
    pipeline.configure("columns: {event_time: timestamp, t: string}");
    TestFiles.write(
        pipeline.path("landing/2024030515.parquet"),
        SampleFiles.parquet(
            "UNCOMPRESSED",
            "required binary event_time (STRING); required binary t (STRING);",
            row -> row.append("event_time", time).append("t", part)));

    pipeline.run("check", "landing").exits(3).says(what);
  }

  @Test
  void zoneThatDiffersOnlyFarDownIsFound() {
    String text = "2024-03-05 10:00:01,+00:00\n".repeat(1_000) + "2024-03-05 12:00:01,+02:00\n";
    pipeline.configure("columns: {event_time: timestamp, tz: string}");
    pipeline.land(ZonedFeed.FILE, text);

    pipeline.run("check", "landing").exits(3).says("join: [event_time, tz]");
  }

  @Test
  void manyValuesTellAFractionFromADuration() {
    pipeline.configure("columns: {event_time: timestamp, path: string, ms: int}");
    landMilliseconds(row -> row % 200 * 5);
    pipeline.run("check", "landing").exits(3).says("join: [event_time, ms]");
    landMilliseconds(row -> row * 617 % 1_000);
    pipeline.ok("check", "landing");
    landMilliseconds(row -> row % 200 / 4);
    pipeline.ok("check", "landing");
  }

  private void landMilliseconds(IntUnaryOperator value) {
    pipeline.land(
        ZonedFeed.FILE,
        IntStream.range(0, 2_000)
            .mapToObj(
                row -> "2024-03-05 10:00:0" + row / 200 + ",/," + value.applyAsInt(row) + "\n")
            .collect(joining()));
  }

  private CommandResult check(String columns, String source, String template) {
    pipeline.configure("columns: {" + columns + "}\nsource: {" + Strings.nullToEmpty(source) + "}");
    pipeline.land(ZonedFeed.FILE, ZonedFeed.text(template));
    return pipeline.run("check", "--rows", "landing");
  }
}
