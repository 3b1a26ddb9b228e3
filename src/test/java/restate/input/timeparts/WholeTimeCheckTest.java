package restate.input.timeparts;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Strings;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CommandResult;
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
        "region: string ^^ event_time,region~<Z=$D $C>,WEST",
        "offset: bigint ^^ event_time,offset~<Z=$D $C>,120$N",
        "offset: bigint ^^ event_time,offset~<Z=$D $C>,$N",
        "item: string, airport: string ^^ <Z=$D $C>,bag,IST",
        "delta: int ^^ <Z=$D $C>,-$N",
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

  @Test
  void zoneThatDiffersOnlyFarDownIsFound() {
    String text = "2024-03-05 10:00:01,+00:00\n".repeat(1_000) + "2024-03-05 12:00:01,+02:00\n";
    pipeline.configure("columns: {event_time: timestamp, tz: string}");
    pipeline.land(ZonedFeed.FILE, text);

    pipeline.run("check", "landing").exits(3).says("join: [event_time, tz]");
  }

  private CommandResult check(String columns, String source, String template) {
    pipeline.configure("columns: {" + columns + "}\nsource: {" + Strings.nullToEmpty(source) + "}");
    pipeline.land(ZonedFeed.FILE, ZonedFeed.text(template));
    return pipeline.run("check", "--rows", "landing");
  }
}
