package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestPipeline;

class WrongYearIT {
  private final TestPipeline site =
      TestPipeline.create()
          .configure(
              TestPipeline.COLUMNS + "route: direct\nretention: {table: 400d, archive: 30d}");
  private final List<Event> real = site.land(0, Event.of(0, 4, 1));
  private final String stray = Event.tsv(Event.of(1, 2, 1));

  @Test
  void namesFarFromTheirRowsAreRefusedEvenSideBySideAndInTheFirstLoad() {
    List<String> typos =
        List.of("2007011201", "2016011200", "2018011201", "2071011201", "2071011202", "9999123123");
    typos.forEach(period -> site.land(period + "-1.txt", stray));

    site.run("load")
        .exits(3)
        .says(typos.stream().map(period -> period + "-1.txt is named").toArray(String[]::new));
    site.run("reprocess", "--process-time", "2071011201..2071011202").exits(3);

    site.expect(Map.of(0, real));
    assertThat(site.ok("status").texts("gaps")).isEmpty();
  }

  @Test
  void forcedOutlierSetsNoCutOffAndTakesItsGapsAwayWithIt() {
    site.ok("load");
    List<String> typos = List.of("2007011201", "2021011201", "9999123123");
    for (String period : typos) {
      site.land(period + "-1.txt", stray);
      site.run("load").exits(3).says("force it: restate reprocess --process-time " + period);
      site.ok("reprocess", "--process-time", period);
    }

    CommandResult expiry = site.ok("expire");
    assertThat(expiry.json().at("/floors/table").asText()).isEqualTo("2015120900");
    assertThat(expiry.texts("warnings"))
        .singleElement()
        .asString()
        .contains("2021011201, 9999123123");
    CommandResult status = site.ok("status");
    assertThat(status.each("gap_ranges", "periods")).containsExactly("87670", "35064", "69942189");
    assertThat(status.texts("gaps")).hasSize(10_000).endsWith("9999123122");

    typos.forEach(period -> site.ok("reprocess", "--process-time", period, "--empty"));
    assertThat(site.ok("status").texts("gaps")).isEmpty();
    site.expect(Map.of(0, real));
  }

  @Test
  void backfillAndFeedThatResumesStillLoad() {
    site.ok("load");
    int years = 3 * 365 * 24;
    List<Event> old = site.land(-years, Event.of(-years, 2, 1));
    // Its first file is all backlog from before the pause.
    List<Event> backlog = site.land(years, Event.of(1, 3, 1));
    List<Event> current = site.land(years + 1, Event.of(years + 1, 2, 1));

    site.ok("load");

    site.expect(Map.of(-years, old, 0, real, years, backlog, years + 1, current));
  }
}
