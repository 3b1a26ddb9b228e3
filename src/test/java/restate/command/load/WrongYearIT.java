package restate.command.load;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import restate.testing.CommandResult;
import restate.testing.Event;
import restate.testing.TestPipeline;

class WrongYearIT {
  private final TestPipeline pipeline =
      TestPipeline.inMemory()
          .configure(TestPipeline.COLUMNS + "retention: {table: 400d, archive: 30d}");
  private final List<Event> real = pipeline.land(0, Event.of(0, 4, 1));
  private final String stray = Event.tsv(Event.of(1, 2, 1));

  @Test
  void namesFarFromTheirRowsAreRefusedEvenSideBySideAndInTheFirstLoad() {
    List<String> typos =
        List.of("2007011201", "2016011200", "2018011201", "2071011201", "2071011202", "9999123123");
    typos.forEach(period -> pipeline.land(period + "-1.txt", stray));

    pipeline
        .run("load")
        .exits(3)
        .says(typos.stream().map(period -> period + "-1.txt is named").toArray(String[]::new));
    pipeline.run("reprocess", "--process-time", "2071011201..2071011202").exits(3);

    pipeline.expect(Map.of(0, real));
    assertThat(pipeline.ok("status").texts("gaps")).isEmpty();
  }

  @Test
  void periodOverADayAheadIsRefusedEvenIfItsRowsAgree() {
    pipeline.at("2017-01-12T01:30:00Z");
    List<Event> tomorrow = pipeline.land(25, Event.of(25, 2, 0));
    pipeline.land(26, Event.of(26, 2, 0));
    pipeline
        .run("load")
        .exits(3)
        .says(
            Event.period(26) + "-1.txt is named for a period that starts more than a day from now");
    pipeline.run("reprocess", "--process-time", Event.period(26)).exits(3);
    pipeline.expect(Map.of(0, real, 25, tomorrow));
  }

  @Test
  void forcedOutlierSetsNoCutOffAndTakesItsGapsAwayWithIt() {
    pipeline.ok("load");
    List<String> typos = List.of("2007011201", "2021011201");
    for (String period : typos) {
      pipeline.land(period + "-1.txt", stray.replace("device", period));
      pipeline.run("load").exits(3).says("force it: restate reprocess --process-time " + period);
      pipeline.ok("reprocess", "--process-time", period);
    }

    CommandResult expiry = pipeline.ok("expire");
    assertThat(expiry.json().at("/floors/table").asText()).isEqualTo("2015120900");
    assertThat(expiry.texts("warnings")).singleElement().asString().contains("2021011201");
    CommandResult status = pipeline.ok("status");
    assertThat(status.each("gap_ranges", "periods")).containsExactly("87670", "35064");
    assertThat(status.texts("gaps")).hasSize(10_000).endsWith("2021011200");

    typos.forEach(period -> pipeline.ok("reprocess", "--process-time", period, "--empty"));
    assertThat(pipeline.ok("status").texts("gaps")).isEmpty();
    pipeline.expect(Map.of(0, real));
  }

  @Test
  void backfillAndFeedThatResumesStillLoad() {
    pipeline.ok("load");
    int years = 3 * 365 * 24;
    List<Event> old = pipeline.land(-years, Event.of(-years, 2, 1));
    // Its first file is all backlog from before the pause.
    List<Event> backlog = pipeline.land(years, Event.of(1, 3, 1));
    List<Event> current = pipeline.land(years + 1, Event.of(years + 1, 2, 1));

    pipeline.ok("load");

    pipeline.expect(Map.of(-years, old, 0, real, years, backlog, years + 1, current));
  }
}
