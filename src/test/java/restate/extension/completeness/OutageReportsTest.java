package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.model.Grain;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** How {@code status}, the metrics and the pages name a missing sender. */
class OutageReportsTest {
  private static final String NAME = "a<b>it's\"a\\z";
  private static final String MISSING = "Sender " + NAME + " is missing from 2017011306";
  private static final String SKIP = "skip --sender 'a<b>it'\\''s\"a\\z' --reason TEXT";

  @TempDir Path folder;

  @Test
  void statusAndThePagesNameItAsText() {
    TestPipeline pipeline = feed(Map.of("ams", 36, "fra", 36, NAME, 30));

    assertThat(pipeline.run("status").out()).contains(MISSING, "Next: restate " + SKIP);
    assertThat(pipeline.ok("status").each("missing_senders", "since"))
        .containsExactly("2017011306");
    assertThat(pipeline.run("status", "--config", ".").out()).contains("missing sender", MISSING);
    for (String command : List.of("status", "completeness")) {
      pipeline.ok(command, "--html", "page.html");
      Document page = Jsoup.parse(TestFiles.read(pipeline.path("page.html")));
      assertThat(page.select("b")).isEmpty();
      assertThat(page.text()).contains(MISSING, SKIP);
      assertThat(page.select("td").eachText()).contains("2017011306 lacks " + NAME);
    }
  }

  @Test
  void statusDoesNotOfferToEmptyAGapWhoseFilesHaveLanded() {
    TestPipeline pipeline =
        new SimulatedFeed(folder).load(0, 3, 5).load(4, 6, 5).load(7, 9, 5).pipeline;
    pipeline.land(6, Event.of(6, 5, 1));

    pipeline.ok("status", "--html", "page.html");

    assertThat(TestFiles.read(pipeline.path("page.html")))
        .contains(Event.period(3) + " --empty")
        .doesNotContain(Event.period(6) + " --empty");
  }

  @Test
  void gaugesNameItUntilItIsSkipped() {
    TestPipeline pipeline = feed(Map.of("ams", 36, "fra", 36, NAME, 30));
    String since =
        "restate_sender_missing_since_timestamp_seconds{sender=\"a<b>it's\\\"a\\\\z\",table=\"default."
            + pipeline.table()
            + "\"} 1.4842872E9";

    pipeline.ok("load");
    assertThat(gauges(pipeline, "restate_sender_missing_since")).containsExactly(since);

    pipeline.ok("skip", "--sender", NAME, "--reason", "retired");
    assertThat(gauges(pipeline, "restate_sender_")).isEmpty();
    assertThat(gauges(pipeline, "restate_missing_senders"))
        .singleElement()
        .asString()
        .endsWith(" 0.0");
  }

  @Test
  void senderThatHasYetToSendTheNewestPeriodRaisesNoAlarm() {
    TestPipeline pipeline = feed(Map.of("ams", 36, "fra", 36, "lon", 35));

    pipeline.ok("load");

    assertThat(gauges(pipeline, "restate_sender_")).isEmpty();
    JsonNode table = pipeline.ok("status", "--config", ".").json().at("/tables/0");
    assertThat(table.get("healthy").asBoolean()).isTrue();
    assertThat(table.findValue("missing_senders").at("/0/name").asText()).isEqualTo("lon");
  }

  @Test
  void largeOutageIsCountedWholeAndNamedInPart() {
    Map<String, Integer> senders = new HashMap<>();
    for (int host = 0; host < 40; host++) {
      senders.put("" + (char) ('a' + host / 20) + (char) ('a' + host % 20), host < 25 ? 20 : 24);
    }
    TestPipeline pipeline = feed(senders);

    pipeline.ok("load");

    assertThat(gauges(pipeline, "restate_missing_senders"))
        .singleElement()
        .asString()
        .endsWith(" 25.0");
    assertThat(gauges(pipeline, "restate_sender_missing_since")).hasSize(20);
    assertThat(pipeline.run("status").out()).contains("--all shows 20 smaller senders");
  }

  private TestPipeline feed(Map<String, Integer> periodsSent) {
    return new SimulatedFeed(folder, Grain.HOUR, "1h", "metrics: {prometheus: m.prom}")
        .loadSenders(periodsSent)
        .pipeline;
  }

  private static List<String> gauges(TestPipeline pipeline, String start) {
    return TestFiles.read(pipeline.path("m.prom"))
        .lines()
        .filter(line -> line.startsWith(start))
        .toList();
  }
}
