package restate.command.init;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;
import restate.testing.ZonedFeed;

class InitTimesTest {
  private TestPipeline pipeline;

  @BeforeEach
  void startWithoutAConfiguration(@TempDir Path folder) {
    pipeline = new TestPipeline(folder);
    TestFiles.delete(pipeline.path("restate.yaml"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<America/Los_Angeles=$D $C z> INFO worker $N started",
        "<mix=$D $C z> worker $N",
        "<+09=$D $C> jst INFO worker $N",
        "<+04=$D hh:mm:ss> p.m. +0400 INFO worker $N",
        "<+02=$D $C> GMT +02:00 INFO worker $N",
        "<mix=z> <mix=$D $C> INFO a",
        "<mix=$D $C.SSS z> [main] INFO up, at last",
        "[<Asia/Tokyo=$D $C z>] WARN disk $N",
        "<Europe/Berlin=$D $C (z)> INFO disk $N",
        "<mix=$D $C VV> INFO disk $N",
        "<+02=$D $C xx> GET /cart 200 51$N",
        "<-10=$D $C xx> GET /cart 200 51$N",
        "<+02=$D $C x> GET /cart 200 51$N",
        "<+05:30=$D $C,SSS xxx> ERROR no route",
        "<Europe/Berlin=$D $C.SSS xx z> INFO as Go prints it",
        "<+02=$D $C O> GET /cart 200 51$N",
        "<mix=$D'T'$C> <mix=xxx> GET /cart 200",
        "web$N <mix=$D $C xx> GET /cart",
        "<Z=dd MMM yyyy $C,SSS> INFO worker $N started",
        "<Z=dd MMM yyyy $C,SSS> worker $N started",
        "<Z=dd.MM.yyyy $C,SSS> INFO worker $N started",
        "<Z=yyyy/MM/dd $C,SSS> worker $N started",
        "<Z=$D $C,SSS> worker $N started",
        "<Z=$D $C,SSS>,INFO,worker $N",
        "<Z=$D $C,SSS>|worker $N",
        "<Z=$D $C,SSS>,x",
        "time,millis,n~<Z=$D $C>,<Z=SSS>,$N",
        "time,ms,n~<Z=$D'T'$CX>,<Z=SSS>,$N",
        "date,time,msec,tz~<mix=dd.MM.yyyy>,<mix=$C>,<Z=SSS>,<mix=xxx>",
        "time,duration_ms~<Z=$D $C>,9$N8",
        "time,ms~<Z=$D $C>,1$N",
        "<Z=$D $C,SSS>;INFO;a, b and c",
        "<Z=dd MMM yyyy $C,SSS>\\tworker $N",
        "<+04=$D hh:mm:ss a xx> INFO worker $N started",
        "<America/Los_Angeles=MMM d, yyyy h:mm:ss a z> INFO worker $N started",
        "<+03=M/d/yyyy h:mm:ss a xxx> GET /cart 200",
        "<Europe/Berlin=EEE MMM ppd $C z yyyy> INFO worker $N",
        "<Europe/Berlin=EEE, dd MMM yyyy $C z> INFO worker $N",
        "id,local_time,utc_offset,item~a$N,<mix=$D $C>,<mix=xxx>,lamp",
        "id,tz,item,event_time~a$N,<mix=VV>,lamp,<mix=$D $C>",
        "id;Zeit;Zeitzone~a$N;<mix=dd.MM.yyyy $C>;<mix=z>",
        "date,time,zone,item~<mix=$D>,<mix=$C>,<mix=z>,lamp",
        "date,time,item~<mix=$D>,<mix=$C z>,lamp",
        "date,time,ampm,tz~<mix=M/d/yyyy>,<mix=h:mm:ss>,<mix=a>,<mix=xx>",
        "at,offset~<+02=$D $C>,+02:00",
        "at,tz_offset~<-08=$D $C>,-8",
        "a$N\\t<mix=$D $C>\\t<mix=xx>\\tlamp",
        "a$N|<mix=$D $C>|lamp|<mix=VV>",
        "{`ts`:`<mix=$D'T'$C>`,`n`:$N,`timezone`:`<mix=VV>`}",
        "{`when`:{`dateTime`:`<mix=$D'T'$C>`,`timeZone`:`<mix=VV>`}}",
        "{`time`:`<mix=$D $C z>`}",
        "{`time`:`<mix=$D'T'$Cxxx'['VV']'>`}",
        "{`createdAt`:`<Z=MMM d, yyyy, h:mm:ss>\u202f<Z=a>`}",
        "id,local_time,utc_time~a$N,<mix=$D $C>,<Z=$D $C>",
        "id,event_time,timestamp_gmt~a$N,<+01=$D $C>,<Z=$D $C>",
        "id,event_time,ts~a$N,<+01=$D $C.SSS>,<Z=millis>",
        "local_date,local_time,utc_date,utc_time~<mix=$D>,<mix=$C>,<Z=$D>,<Z=$C>",
        "a$N,<mix=$D $C>,<Z=$D $C>",
        "{`eventTimeLocal`:`<mix=$D $C>`,`receivedAt`:`<Z=$D'T'$CX>`}",
        "event_time,timezone~<Z=$D $C>,<mix=VV>",
        "event_time,timezone~<Z=$D'T'$CX>,Asia/Tokyo",
        "event_time,user_timezone~<Z=$D $C>,Asia/Tokyo",
        "event_time,local_time,utc_offset~<Z=$D $C>,<+01=$D $C>,+01:00",
        "event_time,n,tz_offset~<Z=$D $C>,$N,<mix=minutes>",
        "<Z=$D $C>,0$N7,click",
        "event_time,region,country~<Z=$D $C>,WEST,PT",
        "<Z=$D $C>,20$N,INFO",
        "<Z=$D $C> -$N5 degrees",
        "<Z=$D $C> GET /cart 200",
      })
  void wholeTimeIsRead(String template) {
    pipeline.land(ZonedFeed.FILE, ZonedFeed.text(template));

    pipeline.ok("init", "landing");

    assertThat(eventTimes()).as(configuration()).isEqualTo(ZonedFeed.times(template));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "<America/Chicago=$D $C z> INFO worker $N started",
        "<America/Chicago=EEE MMM dd $C z yyyy> INFO worker $N",
        "<America/Chicago=$D $C z> GET /cart 200",
        "id,time~a$N,<America/Chicago=dd.MM.yyyy $C z>",
        "time,tz~<America/Chicago=$D $C>,CST",
        "time,offset~<America/Chicago=$D $C>,360",
        "time,tz_offset~<America/Chicago=$D $C>,-360",
        "<America/Chicago=$D $C zzzz> INFO worker $N started",
      })
  void zoneInDoubtIsRefusedUntilItIsGiven(String template) {
    pipeline.land(ZonedFeed.FILE, ZonedFeed.text(template));

    pipeline.ok("init", "landing");
    pipeline.run("check", "landing").exits(3).says("source.zone");

    TestFiles.delete(pipeline.path("restate.yaml"));
    pipeline.ok("init", "--source", "zone=America/Chicago", "--source", "name-zone=UTC", "landing");
    assertThat(eventTimes()).as(configuration()).isEqualTo(ZonedFeed.times(template));
  }

  @Test
  void localTimesAheadOfTheirFilesNeedAZone() {
    pipeline.land("2024030510-1.csv", "time,n\n2024-03-05 12:30:00,1\n");
    pipeline.land("2024030511-1.csv", "time,n\n2024-03-05 13:30:00,2\n");

    pipeline.run("init", "landing").exits(2).says("--source zone=");
    pipeline.ok("init", "--source", "zone=Europe/Kiev", "--source", "name-zone=UTC", "landing");

    assertThat(eventTimes()).containsExactly("2024-03-05T10:30:00Z", "2024-03-05T11:30:00Z");
  }

  @Test
  void localTimeKeepsItsOffsetThoughItFitsTheFileWithout() {
    pipeline.land(
        ZonedFeed.FILE,
        "local_time,utc_offset\n2024-03-05 10:30:01,+01:00\n2024-03-05 10:40:01,+02:00\n");

    pipeline.ok("init", "landing");

    assertThat(eventTimes()).containsExactly("2024-03-05T09:30:01Z", "2024-03-05T08:40:01Z");
  }

  @Test
  void oneOfSeveralNamelessTimesMustBeChosen() {
    pipeline.land(ZonedFeed.FILE, "2024-03-05 10:00:01,2024-03-05 10:10:02,2024-03-05 10:20:03\n");

    pipeline.run("init", "landing").exits(2).says("--event-time column_1");
    pipeline.ok("init", "--event-time", "column_2", "landing");

    assertThat(eventTimes()).containsExactly("2024-03-05T10:10:02Z");
  }

  @Test
  void digitsAfterACommaThatMayBeEitherMustBeChosen() {
    pipeline.land(ZonedFeed.FILE, "2024-03-05 10:00:07,978,x\n");
    pipeline
        .run("init", "landing")
        .exits(2)
        .says("--event-time column_1,column_2", "--source delimiter=,");
    pipeline.ok("init", "--event-time", "column_1,column_2", "landing");
    assertThat(eventTimes()).containsExactly("2024-03-05T10:00:07.978Z");
    TestFiles.delete(pipeline.path("restate.yaml"));
    pipeline.ok("init", "--source", "delimiter=,", "landing");
    assertThat(eventTimes()).containsExactly("2024-03-05T10:00:07Z");
  }

  @ParameterizedTest
  @CsvSource({
    "ts,1709632807,nanos,978000001,.978000001",
    "ts,2024-03-05T12:00:07+02:00,ts_usec,978001,.978001",
    "time,2024-03-05 10:00:07,millis,978,.978"
  })
  void countedFractionIsPadded(
      String time, String second, String field, String count, String fraction) {
    pipeline.land(
        ZonedFeed.FILE, time + "," + field + "\n" + second + "," + count + "\n" + second + ",5\n");
    pipeline.ok("init", "landing");
    assertThat(eventTimes())
        .containsExactly(
            "2024-03-05T10:00:07" + fraction + "Z",
            "2024-03-05T10:00:07." + "0".repeat(count.length() - 1) + "5Z");
  }

  private List<String> eventTimes() {
    String column = configuration().replaceFirst("(?s).*\nevent-time: (\\w+).*", "$1");
    return ZonedFeed.column(pipeline.run("check", "--rows", "landing"), column);
  }

  private String configuration() {
    return TestFiles.read(pipeline.path("restate.yaml"));
  }
}
