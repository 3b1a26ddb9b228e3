package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.stream.LongStream;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.ledger.Entry;
import restate.model.PeriodId;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class PageTest {
  @TempDir Path folder;

  @Test
  void pageShowsEachPartAndKeepsTextAsText() {
    SimulatedFeed feed =
        new SimulatedFeed(folder)
            .load(0, 20, SimulatedFeed.STEADY)
            .load(21, 30, SimulatedFeed.STEADY)
            .load(25, 26, 7);
    String hostile = "<script>alert(1)</script> {{table}} \"><img src=x>";
    feed.ledger.append(new Entry.Refused(new PeriodId(Event.period(30)), "", hostile));

    Document page = page(feed.pipeline);

    assertThat(page.select("script, img, link, [src], [href]")).isEmpty();
    assertThat(page.text())
        .contains(
            hostile,
            "2017011220 not loaded",
            "1,000 to 7 rows, version 2",
            "99% has arrived after 4 h");
    assertThat(page.select("#curve title").eachText()).contains("100.0% after 4 h");
    assertThat(page.select("#triangle title").eachText())
        .contains("2017011304, lag 1: 600 rows", "2017011218, lag 2: not loaded");
    assertThat(page.select("#hours tr").get(1).text()).startsWith("2017011304 600");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 3, 8_760})
  void pageStaysSmallAndWellFormed(int periods) {
    SimulatedFeed feed =
        new SimulatedFeed(folder)
            .load(
                0,
                periods,
                LongStream.rangeClosed(1, 24).map(lag -> 9_000 / (lag * lag)).toArray());

    Document page = page(feed.pipeline);

    assertThat(page.outerHtml())
        .hasSizeLessThan(1_000_000)
        .doesNotContain("NaN", "Infinity", "=\"-");
    assertThat(page.select("svg")).hasSize(periods == 0 ? 0 : periods < 12 ? 2 : 3);
  }

  private static Document page(TestPipeline pipeline) {
    TestFiles.write(pipeline.path("out/page.html"), "an older one");
    pipeline.ok("completeness", "--html", "out/page.html");
    assertThat(TestFiles.files(pipeline.path("out"))).hasSize(1);
    return Jsoup.parse(TestFiles.read(pipeline.path("out/page.html")));
  }
}
