package restate.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jsoup.Jsoup;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.extension.completeness.SimulatedFeed;
import restate.ledger.Entry;
import restate.ledger.RunStamp;
import restate.model.Grain;
import restate.testing.CommandResult;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestPipeline;

/** {@code status} on a folder of tables whose ledgers are written directly. */
class FleetStatusTest {
  private static final String MARKUP = "<script>alert('x')</script> & \"so\" {{headline}}";

  @TempDir Path folder;

  @Test
  void worstTableIsFirstAndNamesAndReasonsStayText() {
    TestPipeline fleet =
        new TestPipeline(folder)
            .with("RESTATE_URL", "jdbc:hive2://127.0.0.1:1/")
            .at("2017-01-14T12:30:00Z");
    SimulatedFeed well = add("a-well").load(0, 60, SimulatedFeed.STEADY);
    Entry.Intent correction =
        new Entry.Intent(
            new RunStamp(9, "reprocess", Instant.EPOCH, "etl@host", MARKUP),
            "x",
            List.of(well.change(3, 590, 250, 100, 50)));
    well.ledger.append(correction);
    well.ledger.append(new Entry.Commit("x", Instant.EPOCH, null));
    add("b-gap").load(0, 20, 5).load(22, 60, 5);
    add("c-low").load(0, 52, SimulatedFeed.STEADY).load(52, 60, 6, 2, 1);
    SimulatedFeed crashed = add("d-crashed").load(0, 30, 5);
    crashed.ledger.append(TestLedgers.intent(9, List.of(crashed.change(3, 4))));
    TestFiles.write(folder.resolve("feeds/e <b>.yaml"), "table: e\n" + "<i>: 1");

    CommandResult status =
        fleet
            .json("status", "--config", "feeds", "--html", "page.html")
            .exits(2)
            .says("feeds/e <b>.yaml: ", "unknown key <i>");
    assertThat(status.each("tables", "healthy"))
        .containsExactly("true", "false", "false", "false", "false");
    assertThat(status.json().at("/tables/1/gaps")).hasSize(2);
    assertThat(status.json().at("/tables/2/problems/0/kind").asText()).isEqualTo("low-volume");
    assertThat(status.json().at("/tables/4/error/code").asText()).isEqualTo("config");

    org.jsoup.nodes.Document page = Jsoup.parse(TestFiles.read(folder.resolve("page.html")));
    assertThat(page.select("h2 .verdict").eachText())
        .containsExactly("unreadable", "unfinished", "low volume", "gap", "healthy");
    assertThat(page.select("script, b, i")).isEmpty();
    assertThat(page.select("tr:has(span.flag)").text()).matches("[0-9]{10} low [0-9].*");
    assertThat(page.text())
        .contains(
            MARKUP,
            "4 of 5 tables need attention.",
            "30 min ago",
            "restate --config 'feeds/e <b>.yaml' doctor",
            "restate --config feeds/d-crashed.yaml load");
    assertThat(
            fleet
                .run("status", "--config", "feeds")
                .out()
                .lines()
                .skip(1)
                .findFirst()
                .orElseThrow())
        .contains("unreadable");
  }

  @Test
  void ageCountsOnlyWithALimitAndOneTableHasAPageToo() {
    TestPipeline fleet =
        new TestPipeline(folder)
            .with("RESTATE_URL", "jdbc:hive2://127.0.0.1:1/")
            .at("2017-01-12T09:00:00Z");
    SimulatedFeed feed = add("a").load(0, 3, 5);
    assertThat(fleet.ok("status", "--config", "feeds").each("tables", "healthy"))
        .containsExactly("true");
    assertThat(
            fleet
                .json("status", "--config", "feeds", "--max-age", "2h")
                .exits(6)
                .each("tables", "healthy"))
        .containsExactly("false");
    feed.pipeline.ok("status", "--html", "page.html");
    assertThat(TestFiles.read(feed.pipeline.path("page.html"))).contains("The table is healthy.");
  }

  @Test
  void mistakesInTheCommandAreNamed() {
    TestPipeline fleet = new TestPipeline(folder);
    fleet.run("load", "--config", "landing").exits(2).says("There is no *.yaml in landing");
    add("a");
    fleet.run("load", "--config", "feeds", "--table", "t").exits(2).says("for one table");
    fleet.run("verify", "--config", "feeds").exits(2).says("only load, status and validate");
  }

  private SimulatedFeed add(String name) {
    SimulatedFeed feed = new SimulatedFeed(folder.resolve(name), Grain.HOUR, "1h", "");
    TestFiles.write(
        folder.resolve("feeds/" + name + ".yaml"),
        TestFiles.read(feed.pipeline.path("restate.yaml"))
            .replaceAll("(landing|state): ", "$0../" + name + "/"));
    return feed;
  }
}
