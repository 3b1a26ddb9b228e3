package restate.command.init;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.ProtobufSamples;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Maps, wrapped values, files of several widths and change records. JSON has single quotes. */
class InitFeedsTest {
  private static final String TIME = "2024-03-05T10:02:02Z";
  private TestPipeline pipeline;

  @BeforeEach
  void startWithoutAConfiguration(@TempDir Path folder) {
    pipeline = new TestPipeline(folder);
    TestFiles.delete(pipeline.path("restate.yaml"));
  }

  @Test
  void parquetMapStaysAMap() {
    TestFiles.write(
        pipeline.path("landing/2024030510-1.parquet"),
        SampleFiles.parquet(
            "SNAPPY",
            "required int64 ts; required group m (MAP) {repeated group key_value {required int32 key; required double value;}}",
            record ->
                record
                    .append("ts", 1_709_632_922L)
                    .addGroup("m")
                    .addGroup(0)
                    .append("key", 1)
                    .append("value", 2.5)));

    assertThat(init()).contains("m: map<bigint,double>");
  }

  @Test
  void avroMapStaysAMapAndItsTextStaysText() {
    TestFiles.write(
        pipeline.path("landing/2024030510-1.avro"),
        SampleFiles.avro(
            "null",
            json(
                "{'name':'ts','type':'long'},{'name':'m','type':{'type':'map','values':'string'}}"),
            json("{'ts':1709632922,'m':{'day':'2024-03-05'}}")));

    assertThat(init()).contains("m: map<string,string>");
  }

  @Test
  void protobufMapStaysAMap() {
    TestFiles.write(pipeline.path("events.desc"), ProtobufSamples.DESCRIPTORS.toByteArray());
    TestFiles.write(
        pipeline.path("landing/2024030510-1.pb"),
        ProtobufSamples.delimited("event_time {seconds: 1709632922} counts {key: 'a' value: 1}"));

    pipeline.ok(
        "init",
        "landing",
        "--source=protobuf.descriptor=events.desc",
        "--source=protobuf.message=shop.Event");

    assertThat(TestFiles.read(pipeline.path("restate.yaml")))
        .contains("counts: map<string,bigint>");
  }

  @Test
  void jsonObjectIsAMapIfItsKeysAreData() {
    land(
        40,
        n ->
            "{'ts':'$T','cart':{'sku_"
                + n % 5
                + "':2},'by':{'"
                + (char) ('a' + n % 20)
                + "':{'n':1}},"
                + "'address':{'line1':'a','line2':'b','line3':'c'},"
                + "'mixed':{'"
                + (char) ('a' + n % 12)
                + "':"
                + (n % 2 == 0 ? "1" : "true")
                + "}}");

    assertThat(init())
        .contains(
            "cart: map<string,bigint>",
            "by: map<string,struct<n:bigint>>",
            "address: struct<line1:",
            "mixed: struct<a:bigint,b:boolean");
  }

  @Test
  void wrappedValuesGetTheTypesThatTheyStandFor() {
    land(
        2,
        n ->
            "{'_id':{'$oid':'65e6'},'meta':{'time':{'_seconds':1709632922,'_nanoseconds':0}},'n':{'$numberLong':'1'},"
                + "'took':{'seconds':3,'nanos':5},'paid':'March 5, 2024 at 1 PM','due':'April 1st, 2024'}");

    assertThat(init())
        .contains(
            "id: {type: string, from: \"_id.$oid\"}",
            "event_time: {type: timestamp, from: meta.time}",
            "n: bigint",
            "took: struct<seconds:bigint,nanos:bigint>",
            "paid: timestamp",
            "due: date");
  }

  @Test
  void saysWhyATimeInEnglishIsNone() {
    land(1, n -> "{'at':'March 5 at 12:02 PM'}");

    pipeline.run("init", "landing").exits(2).says("which has no year", "--event-time '$file'");
  }

  @Test
  void takesTheTimeFromTheNamesWhenAsked() {
    pipeline.land("snap_20240305_100405.csv", "reading\n11\n");
    pipeline.land("snap_20240305_101405.csv", "reading\n12\n");

    pipeline.ok("init", "--event-time", "$file", "landing");

    assertThat(pipeline.ok("check", "--rows", "landing").out())
        .contains(
            "11,\"event_time\":\"2024-03-05T10:04:05Z", "12,\"event_time\":\"2024-03-05T10:14:05Z");
  }

  @Test
  void narrowerFilesAreAllowedIfTheyLackTheLastColumns() {
    pipeline.land("2024030510-1.csv", TIME + ",5\n");
    pipeline.land("2024030510-2.csv", TIME + ",6,red\n");

    assertThat(init()).contains("min-fields: 2");
  }

  @Test
  void narrowerFilesAreRefusedIfTheyLackAnotherColumn() {
    pipeline.land("2024030510-1.csv", TIME + ",5\n");
    pipeline.land("2024030510-2.csv", TIME + ",red,6\n");

    pipeline.ok("init", "landing");

    pipeline.run("check", "landing").exits(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '#',
      value = {
        "Op,dms_timestamp,id,created_at~I,$T,1,$T~D,$T,1,|[id], keep: last, by: dms_timestamp, delete-when: \"op = 'D'\"",
        "Op,dms_timestamp,id,created_at~I,$T,1,$T~U,$T,1,$T|[id], keep: last, by: dms_timestamp, delete-when: \"op = 'D'\"",
        "I,$T,1,a,$T,$T~D,$T,1,,,|[column_3], keep: last, by: event_time, delete-when: \"column_1 = 'D'\"",
        "op,ts,user_id,order_id~I,$T,7,1~I,$T,7,2~I,$T,7,3~D,$T,7,1|[order_id], keep: last",
        "op,ts,id,order_id,sum,state~I,$T,7,1,5,a~I,$T,7,2,5,a~I,$T,7,3,5,a~U,$T,7,1,5,b|[order_id], keep: last",
        "op,ts,order_id,line,qty~I,$T,1,1,5~D,$T,1,1,|[order_id, line], keep: last",
        "Op,shop,sku,updated_at~U,a,1,$T~D,a,1,|[shop, sku], keep: last, by: event_time,",
        "{'op':'c','after':{'id':1,'event_time':'$T'},'ts_ms':'$T'}~{'op':'d','before':{'id':1},'ts_ms':'$T'}|from: [after.id, before.id]}",
        "{'type':'insert','ts':'$T','data':{'id':1}}~{'type':'delete','ts':'$T','data':{'id':1}}|by: ts, delete-when: \"`type` = 'delete'\"",
      })
  void changeRecordsGetTheTimeOfTheChangeAndAnOfferToKeepTheLast(String lines, String offer) {
    pipeline.land("20240305-100405123.csv", json(lines.replace('~', '\n')) + "\n");

    String configuration = init();

    assertThat(configuration).contains("# unique: {key: ", offer);
    TestFiles.write(
        pipeline.path("restate.yaml"),
        configuration.replaceAll("# (unique: .*|.*# for unique)", "$1"));
    pipeline.ok("check", "landing");
  }

  @Test
  void keyOfChangeRecordsIsNotTheIdOfWhatTheyReferTo() {
    land(
        5,
        n ->
            (n < 4 ? "{'op':'I','state':'new','orderId':" + n : "{'op':'D','orderId':0")
                + ",'ts':'$T','sum':5,'customer':{'id':7,'tier':'pro'}}");

    assertThat(init()).contains("# unique: {key: [order_id], keep: last");
  }

  @Test
  void ordinaryEventsAreNoChangeRecords() {
    land(2, n -> "{'ts':'$T','op':'" + (n == 0 ? "delete" : "login") + "','type':'update'}");

    assertThat(init()).doesNotContain("unique");
  }

  private void land(int records, IntFunction<String> record) {
    pipeline.land(
        "2024030510-1.json",
        json(IntStream.range(0, records).mapToObj(record).collect(joining("\n"))));
  }

  /** Returns a configuration with which every file is read without a reject. */
  private String init() {
    pipeline.ok("init", "landing");
    pipeline.ok("check", "landing");
    return TestFiles.read(pipeline.path("restate.yaml"));
  }

  private static String json(String text) {
    return text.replace("$T", TIME).replace('\'', '"');
  }
}
