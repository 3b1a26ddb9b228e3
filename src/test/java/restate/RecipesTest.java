package restate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.testing.CommandResult;
import restate.testing.HadoopSamples;
import restate.testing.ProtobufSamples;
import restate.testing.SampleFiles;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Reads each producer's files with its example recipe, and with what {@code init} writes. */
class RecipesTest {
  private static final Path RECIPES = Path.of("examples/recipes");
  private static final String TIME = "2024-03-05T09:41:07Z";
  private static final String JSON = "{\"event_time\":\"" + TIME + "\",\"note\":\"it\"}";
  private static final String UUID = "5d1c0e52-98ab-4c11-8f30-7be2a6c4d901";
  private static final String AWS =
      "AWSLogs/210987654321/2024/03/05/210987654321_x_eu-west-1_20240305T0955Z_a1.";

  @TempDir Path folder;

  /** Each file holds two records of {@link #TIME} for period 2024030509, and this value. */
  @SuppressWarnings("ArrayRecordComponent") // Samples are never compared.
  private record Sample(String path, byte[] bytes, String value) {
    Sample(String path, String text, String value) {
      this(
          path,
          path.endsWith(".gz") ? SampleFiles.compressed("gzip", text) : text.getBytes(UTF_8),
          value);
    }
  }

  static List<String> recipes() throws IOException {
    try (Stream<Path> files = Files.list(RECIPES)) {
      return files.map(MoreFiles::getNameWithoutExtension).sorted().toList();
    }
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("recipes")
  void recipeReadsItsProducersFiles(String producer) {
    TestPipeline pipeline = land(producer);
    TestFiles.write(
        pipeline.path("restate.yaml"), TestFiles.read(RECIPES.resolve(producer + ".yaml")));

    expectRows(pipeline, producer);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("recipes")
  void initFindsWhatTheRecipeSays(String producer) {
    TestPipeline pipeline = land(producer);
    TestFiles.delete(pipeline.path("restate.yaml"));
    List<String> flags =
        switch (producer) {
          case "protobuf" ->
              List.of(
                  "--source",
                  "protobuf.descriptor=events.desc",
                  "--source",
                  "protobuf.message=shop.Event");
          case "application-log" ->
              List.of("--source", "line-pattern=(?<at>\\S+ \\S+) +(?<level>[A-Z]+) (?<message>.*)");
          default -> List.of();
        };

    CommandResult init =
        pipeline.ok(
            Stream.concat(Stream.of("init", "landing"), flags.stream()).toArray(String[]::new));

    assertThat(init.texts("warnings")).isEmpty();
    expectRows(pipeline, producer);
  }

  private static void expectRows(TestPipeline pipeline, String producer) {
    String configuration = TestFiles.read(pipeline.path("restate.yaml"));
    JsonNode files = pipeline.ok("check", "landing").json().get("files");
    assertThat(files).as(configuration).hasSize(1);
    assertThat(files.at("/0/process_time").asText()).as(configuration).isEqualTo("2024030509");
    assertThat(files.at("/0/event_hours").toString())
        .as(configuration)
        .isEqualTo("{\"2024030509\":2}");
    assertThat(files.at("/0/absent_columns")).as(configuration).isEmpty();
    assertThat(files.at("/0/first_rows/1").toString())
        .as(configuration)
        .contains(TIME, sample(producer).value());
  }

  private TestPipeline land(String producer) {
    TestPipeline pipeline = new TestPipeline(folder);
    Path file =
        TestFiles.write(
            pipeline.path("landing/" + sample(producer).path()), sample(producer).bytes());
    TestFiles.unchecked(
        () ->
            Files.setLastModifiedTime(file, FileTime.from(Instant.parse("2024-03-05T09:59:00Z"))));
    TestFiles.write(pipeline.path("events.desc"), ProtobufSamples.DESCRIPTORS.toByteArray());
    Stream.of("+tmp/", "_temporary/0/")
        .forEach(uncommitted -> pipeline.land(uncommitted + sample(producer).path(), "half"));
    pipeline.land(sample(producer).path() + ".tmp", "half");
    return pipeline;
  }

  private static Sample sample(String producer) {
    return switch (producer) {
      case "firehose" ->
          new Sample("2024/03/05/09/s-1-2024-03-05-09-44-02-" + UUID, JSON + JSON, "it");
      case "kafka-connect" ->
          new Sample("t/year=2024/month=3/day=5/hour=9/t+0+1700000000.json", twice(JSON), "it");
      case "secor" ->
          new Sample(
              "t/dt=2024-03-05/hr=09/1_0_00000000000000001200",
              HadoopSamples.sequenceFile("BLOCK", Collections.nCopies(2, JSON.getBytes(UTF_8))),
              "it");
      case "flume" -> new Sample("FlumeData.1709631000555", twice(JSON), "it");
      case "gh-archive" ->
          new Sample(
              "2024-03-05-9.json.gz",
              json(
                  "{'id':'1','actor':{'login':'octo','updated_at':'2020-01-01T01:01:01Z'},'created_at':'$T'}"),
              "octo");
      case "segment" ->
          new Sample(
              "src/1709596800000/1709631700000." + UUID + ".gz",
              json(
                  "{'anonymousId':'anon','messageId':'m','context':{'ip':'x'},'originalTimestamp':'2011-01-01T03:04:05Z','receivedAt':'2024-03-05T10:00:01Z','timestamp':'$T','userId':null}"),
              "anon");
      case "cloudtrail" ->
          new Sample(
              AWS + "json.gz",
              "{\"Records\":["
                  + json("{'eventTime':'$T','eventName':'PutObject'}").strip().replace('\n', ',')
                  + "]}",
              "PutObject");
      case "cloudwatch-logs" ->
          new Sample(
              "2024030509-1.gz",
              json(
                  "{'messageType':'CONTROL_MESSAGE','logEvents':[{'id':'','timestamp':1709631000000,'message':'test'}]}"
                      + "{'messageType':'DATA_MESSAGE','logGroup':'/shop','logStream':'s','logEvents':[{'id':'a','timestamp':1709631667000,'message':'up'}]}"),
              "/shop");
      case "opentelemetry" ->
          new Sample(
              "2024030509-1.json",
              json(
                  "{'resourceLogs':[{'resource':{'attributes':[{'key':'service.name','value':{'stringValue':'cart'}}]},'scopeLogs':[{'scope':{}},"
                      + "{'logRecords':[{'timeUnixNano':'1709631667000000000','severityText':'INFO','body':{'stringValue':'up'}}]}]}]}"),
              "cart");
      case "protobuf" ->
          new Sample(
              "2024030509-1.pb",
              ProtobufSamples.delimited(
                  "event_time { seconds: 1709631667 }",
                  "event_time { seconds: 1709631667 } kind: BUY"),
              "BUY");
      case "spark" ->
          new Sample(
              "dt=2024-03-05/hr=9/part-00000-" + UUID + "-c000.csv",
              "event_time,note\n" + twice(TIME + ",\"5\\\" \\\\ disk\""),
              "\"5\\\" \\\\ disk\"");
      case "postgresql-mysql" ->
          new Sample(
              "2024030509-1.tsv",
              "1\t2024-03-05 10:41:07+01\t\\N\n2\t2024-03-05 09:41:07\ta\\tb\\\\c\n",
              "\"a\\tb\\\\c\"");
      default -> log(producer);
    };
  }

  private static Sample log(String producer) {
    return switch (producer) {
      case "cloudfront" ->
          new Sample(
              "E1ABC.2024-03-05-09.77aa1100.gz",
              "#Version: 1.0\n#Fields: date time cs-uri-stem sc-status cs(Referer)\n"
                  + twice("2024-03-05\t09:41:07\t/a%20b\t200\t-"),
              "/a%20b");
      case "iis" ->
          new Sample(
              "W3SVC1/u_ex24030509.log",
              "#Software: IIS\r\n#Fields: date time cs-uri-stem cs(User-Agent)\r\n"
                  + twice("2024-03-05 09:41:07 /x Mozilla/5.0+(X11;+Linux)\r"),
              "Mozilla/5.0+(X11;+Linux)");
      case "zeek" ->
          new Sample(
              "2024-03-05/conn.09:00:00-10:00:00.log.gz",
              "#separator \\x09\n#fields\tts\tid.orig_h\ttunnel_parents\n#types\ttime\taddr\tset[string]\n"
                  + twice("1709631667.000000\t192.0.2.7\ta,b")
                  + "#close\t2024-03-05-10-00-00\n",
              "[\"a\",\"b\"]");
      case "load-balancer" ->
          new Sample(
              AWS + "log.gz",
              twice(
                  "h2 $T app/a/1 192.0.2.7:1 - -1 -1 -1 502 - 34 366 \"GET https://example.com:443/?q=\\\"a,b\\\" HTTP/2.0\" \"curl/8; x\" - -"
                      + " - \"Root=1\" \"-\" \"-\" 0 2024-03-05T09:41:06Z \"forward\" \"-\" \"-\" \"-\" \"-\" \"-\" \"-\" TID_1"),
              "q=\\\"a,b\\\" HTTP");
      case "vpc-flow-logs" ->
          new Sample(
              AWS + "log.gz",
              "version account-id srcaddr bytes start end action\n"
                  + twice("2 010987654321 - - 1709631667 1709631727 -"),
              "\"010987654321\"");
      case "apache-nginx" ->
          new Sample(
              "access.log-2024030509.gz",
              twice(
                  "192.0.2.7 - bo [05/Mar/2024:10:41:07 +0100] \"GET /\\xC3\\xA9 HTTP/1.1\" 404 - \"-\" \"a \\\"b\\\"\""),
              "GET /é HTTP/1.1");
      case "application-log" ->
          new Sample("server.log", twice("2024-03-05 09:41:07  WARN disk is full"), "disk is full");
      default -> throw new AssertionError("There is no sample for " + producer);
    };
  }

  private static String json(String record) {
    return twice(record.replace('\'', '"'));
  }

  private static String twice(String line) {
    return (line.replace("$T", TIME) + "\n").repeat(2);
  }
}
