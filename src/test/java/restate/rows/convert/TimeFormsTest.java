package restate.rows.convert;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.format.ReadHints;
import restate.model.ReadSpec;
import restate.testing.CheckRunner;
import restate.testing.ReadTranscript;
import restate.testing.TestFiles;

/** Times as objects and in English. JSON is written with single quotes. */
class TimeFormsTest {
  private static final String COLUMNS = "columns: {event_time: timestamp, other: timestamp}";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'_seconds':1709632922,'_nanoseconds':456000000}|2024-03-05T10:02:02.456Z",
        "{'type':'firestore/timestamp/1.0','seconds':1709632922,'nanoseconds':0}|2024-03-05T10:02:02Z",
        "{'__datatype__':'timestamp','value':{'_seconds':-100,'_nanoseconds':0}}|1969-12-31T23:58:20Z",
        "{'timestampValue':'2024-03-05T10:02:02Z'}|2024-03-05T10:02:02Z",
        "{'nanos':5,'seconds':'1709632922'}|2024-03-05T10:02:02.000000005Z",
        "{'seconds':1709632922.0,'nanos':null}|2024-03-05T10:02:02Z",
        "{'seconds':1709632922}|2024-03-05T10:02:02Z",
        "{'epochSecond':1709632922,'nanoOfSecond':1000}|2024-03-05T10:02:02.000001Z",
        "{'tv_sec':1709632922,'tv_usec':7}|2024-03-05T10:02:02.000007Z",
        "{'$date':'2024-03-05T11:02:02.456+01:00'}|2024-03-05T10:02:02.456Z",
        "{'$date':{'$numberLong':'-86400000'}}|1969-12-31T00:00:00Z",
        "{'$date':1000}|1970-01-01T00:00:01Z",
        "{'__type':'Date','iso':'2024-03-05T10:02:02Z'}|2024-03-05T10:02:02Z",
        "{'date':'2024-03-05 11:02:02.000000','timezone_type':3,'timezone':'Europe/Paris'}|2024-03-05T10:02:02Z",
        "'{\\'seconds\\':1709632922}'|2024-03-05T10:02:02Z",
        "'March 5, 2024 at 12:02:02\u202fPM UTC+1'|2024-03-05T11:02:02Z",
        "'March 5, 2024 at 12:02:02\u00a0AM UTC\u22125'|2024-03-05T05:02:02Z",
        "'Mar 5, 2024, 1:03:03 PM GMT+5:30'|2024-03-05T07:33:03Z",
        "'Tuesday, March 5th 2024, 1:02:02 pm'|2024-03-05T13:02:02Z",
        "'Tue Mar 05 2024 12:02:02 GMT+0100 (Mitteleurop\u00e4ische Normalzeit)'|2024-03-05T11:02:02Z",
        "'Tue, 5 Mar 2024 12:02:02 +0100'|2024-03-05T11:02:02Z",
        "'Tue Mar  5 12:02:02 CET 2024'|2024-03-05T11:02:02Z",
        "'the 22nd of March 2024 at 23:02 Europe/Paris'|2024-03-22T22:02:00Z",
        "'Sept. 5, 2024, 3 p.m.'|2024-09-05T15:00:00Z",
        "'March 5, 2024, noon'|2024-03-05T12:00:00Z",
        "'Mar  5 2024 12:02AM'|2024-03-05T00:02:00Z",
        "'Mar 5, 2024 @ 12:02:02.123'|2024-03-05T12:02:02.123Z",
        "'3:02 AM PST - 5 Mar 2024'|2024-03-05T11:02:00Z",
        "'3/15/2024, 1:02:02\u202fPM'|2024-03-15T13:02:02Z",
        "'15.3.2024 at 13:02 CET'|2024-03-15T12:02:00Z",
        "'2024-03-05, 1:02:02 p.m.'|2024-03-05T13:02:02Z",
        "'Tue Mar 05 12:02:02 +0100 2024'|2024-03-05T11:02:02Z",
        "'Tue Mar  5 12:02:02.123456 2024'|2024-03-05T12:02:02.123456Z",
        "'05-MAR-2024'|2024-03-05T00:00:00Z",
      })
  void timeIsReadOnBothPathsButStaysARejectInAFileOfAnEarlierRelease(String value, String time) {
    ReadTranscript today = read(value, UnaryOperator.identity());
    ReadTranscript stored = read(value, spec -> spec.withSettings(spec.read().withoutLocalTimes()));

    assertThat(today.values()).containsExactly("['" + time + "']");
    assertThat(today.items().get(0)).containsPattern(time + ".*" + time);
    assertThat(stored.rows()).isZero();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "{'seconds':1709632922,'zone':'CET'}|not a timestamp",
        "{'seconds':1709632922,'nanos':1000000000}|not a timestamp",
        "{'seconds':1709632922,'nanos':1,'usec':1}|not a timestamp",
        "{'seconds':1709632922.5}|not a timestamp",
        "{'nanos':5}|not a timestamp",
        "{'seconds':1709632922456}|not a time",
        "{'$date':'yesterday'}|not a time",
        "'March 5 at 12:02 PM'|has no year",
        "'5 Mar 24 12:02'|only two digits",
        "'Monday, March 5, 2024'|weekday is not that of its date",
        "'March 5, 2024 at 13:02 PM'|no such date or time",
        "'February 30, 2024'|no such date or time",
        "'March 5, 2024 at 12:02 PM CST'|several meanings",
        "'March 5, 2024 at 12:02 PM XYZ'|not a time",
        "'March 5, 2024 at 12'|not a time",
        "'Marching 5, 2024'|not a time",
      })
  void doubtfulTimeIsARejectThatNamesTheCause(String value, String reason) {
    ReadTranscript read = read(value, UnaryOperator.identity());

    assertThat(read.rows()).isZero();
    assertThat(read.items().get(0)).contains(reason);
  }

  @Test
  void eventTimeMustStillBeInTheFormatThatIsSet() {
    CheckRunner checker =
        new CheckRunner(folder, "day: date").source("time-format: epoch-millis, zone: Asia/Tokyo");

    assertThat(checker.rows("1484168503588\tMarch 5, 2024\n")).containsExactly("[$T,`2024-03-05`]");
    checker.check("March 5, 2024\tMarch 5, 2024\n").exits(3).says("no time in source.time-format");
  }

  @Test
  void mongoNumbersFillNumberColumnsAndStayJsonInText() {
    String record =
        "{'event_time':'$T','n':{'$numberLong':'9007199254740993'},"
            + "'d':{'$numberDecimal':'12.50'},'s':{'$numberInt':'1'}}\n";
    CheckRunner checker = new CheckRunner(folder, "n: bigint, d: 'decimal(4,2)', s: string");

    assertThat(checker.check(record.replace('\'', '"')).exits(0).out())
        .contains("\"n\":9007199254740993,\"d\":12.50,\"s\":\"{\\\"$numberInt\\\":\\\"1\\\"}\"");
  }

  private ReadTranscript read(String value, UnaryOperator<ReadSpec> change) {
    Path file = folder.resolve("file");
    TestFiles.write(file, "{'event_time':%s,'other':%s}\n".replace("%s", value).replace('\'', '"'));
    return ReadTranscript.ofBothPaths(file, "file", COLUMNS, ReadHints.NONE, change);
  }
}
