package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.config.ReplaceMode;
import restate.ledger.Entry;
import restate.ledger.PeriodChange;
import restate.ledger.Version;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;

class WaitTest {
  @TempDir Path folder;

  @Test
  void hourPassesOnceTheWatermarkHasReachedItsEnd() {
    SimulatedFeed feed =
        new SimulatedFeed(folder, Grain.HOUR, "1h", "watermark: {delay: 7199s}")
            .load(0, 6, SimulatedFeed.STEADY);

    assertThat(feed.blocks(2)).isEmpty();
    assertThat(feed.blocks(3)).containsExactly("watermark");
    feed.pipeline
        .run("wait", "--event-time", Event.period(0) + ".." + Event.period(4))
        .exits(6)
        .says(Event.period(3) + ": The watermark is at 2017-01-12T03:00:00Z");

    feed.load(5, 6);
    assertThat(feed.blocks(2))
        .as("after the newest period is emptied")
        .containsExactly("watermark");
  }

  @Test
  void shareGoesByTheEstimateAndNeverPassesOnNull() {
    SimulatedFeed feed = new SimulatedFeed(folder);
    assertThat(feed.blocks(0, "--complete", "0.5")).containsExactly("no-estimate");
    feed.load(0, 6, SimulatedFeed.STEADY);
    assertThat(feed.blocks(0, "--complete", "0.5")).containsExactly("no-estimate");

    feed.load(6, 400, SimulatedFeed.STEADY);

    assertThat(feed.blocks(397, "--complete", "85%")).isEmpty();
    assertThat(feed.blocks(397, "--complete", "0.86")).containsExactly("incomplete");
    assertThat(feed.blocks(399, "--complete", "0.01")).containsExactly("no-estimate");
    assertThat(feed.blocks(3, "--complete", "1")).as("long before the hours fitted").isEmpty();
  }

  @Test
  void waitingEndsWhenALoadComes() {
    SimulatedFeed feed = new SimulatedFeed(folder).load(0, 3, SimulatedFeed.STEADY);
    CompletableFuture<List<String>> waiting =
        CompletableFuture.supplyAsync(() -> feed.blocks(3, "--timeout", "999999d"));

    assertThat(feed.blocks(3, "--timeout", "1s")).containsExactly("watermark");
    assertThat(waiting).isNotDone();
    feed.load(3, 9, SimulatedFeed.STEADY);

    assertThat(waiting.join()).isEmpty();
  }

  @Test
  void refusalHoldsUpItsHoursUntilItsCauseIsGone() {
    SimulatedFeed feed = new SimulatedFeed(folder).load(0, 9, SimulatedFeed.STEADY);
    Path changed = feed.pipeline.land(Event.period(7) + "-1.txt", "other bytes");
    feed.pipeline.run("load").exits(3);
    assertThat(feed.blocks(2)).containsExactly("refused");

    TestLedgers.commit(
        TestLedgers.open(TestLocations.of(feed.pipeline.path("state"))),
        List.of(
            new PeriodChange(feed.change(7, 5).version(), ReplaceMode.DROP, List.of(), List.of())));
    assertThat(feed.blocks(2))
        .as("after a change that leaves the file waiting")
        .containsExactly("refused");

    TestFiles.delete(changed);
    feed.pipeline.ok("load");
    assertThat(feed.blocks(2)).isEmpty();

    TestFiles.write(changed, "other bytes");
    feed.pipeline.run("load").exits(3);
    feed.pipeline.ok("skip", changed.toString(), "--reason", "a copy gone wrong");
    assertThat(feed.blocks(2)).isEmpty();
  }

  @Test
  void strayFileHoldsUpTheHoursOfItsRows() {
    SimulatedFeed feed = new SimulatedFeed(folder).load(0, 9, SimulatedFeed.STEADY);
    Path stray = feed.pipeline.land("retry.txt", Event.tsv(Event.of(3, 2, 1)));
    feed.pipeline.run("load").exits(3);
    assertThat(feed.blocks(2)).containsExactly("refused");
    assertThat(feed.blocks(3)).isEmpty();

    TestFiles.delete(stray);
    feed.pipeline.ok("load");
    assertThat(feed.blocks(2)).isEmpty();
  }

  @Test
  void markersAreThoseOfTheHoursThatPass() {
    SimulatedFeed feed =
        new SimulatedFeed(folder, Grain.HOUR, "1h", "completeness: {markers: done, horizon: 3h}")
            .load(0, 12, 5);
    feed.pipeline.ok("load", "--dry-run");
    assertThat(feed.pipeline.path("done")).doesNotExist();

    assertMarkers(feed, 9);
    feed.load(13, 20, 5);
    assertMarkers(feed, 15);
    feed.load(12, 13, 5).load(18, 20);
    assertMarkers(feed, 15);

    feed.ledger.append(new Entry.Refused(new PeriodId(Event.period(5)), "", ""));
    feed.pipeline.land(Event.period(5) + "-1.txt", "other bytes");
    TestFiles.delete(feed.pipeline.path("done/.restate-markers"));
    TestFiles.delete(feed.pipeline.path("done/" + Event.period(12)));
    assertMarkers(feed, 13);
  }

  @Test
  void periodNamedForTheFutureHidesNoDeadFeedAndCanBeWithdrawn() {
    SimulatedFeed feed = new SimulatedFeed(folder).load(0, 9, 5).load(500_000, 500_001, 5);
    feed.pipeline.at("2017-01-13T00:00:00Z").run("status", "--max-age", "2h").exits(6);
    assertThat(feed.blocks(2)).containsExactly("gap");

    Version empty = feed.change(500_000).version();
    TestLedgers.commit(
        feed.ledger,
        List.of(
            new PeriodChange(
                new Version(
                    empty.processTime(),
                    2,
                    empty.kind(),
                    null,
                    List.of(),
                    List.of(),
                    empty.hours(),
                    0,
                    null,
                    null,
                    0,
                    null,
                    null),
                ReplaceMode.DROP,
                List.of(),
                List.of())));

    assertThat(feed.blocks(2)).isEmpty();
    assertThat(feed.pipeline.ok("status").texts("gaps")).isEmpty();
  }

  @Test
  void twoTablesCannotShareMarkers(@TempDir Path other) {
    String yaml = "completeness: {markers: " + folder.resolve("done") + "}";
    new SimulatedFeed(folder, Grain.HOUR, "1h", yaml).load(0, 9, 5).pipeline.ok("load");

    new SimulatedFeed(other, Grain.HOUR, "1h", yaml)
        .load(0, 3, 5)
        .pipeline
        .run("load")
        .exits(2)
        .says("another ledger");

    assertThat(folder.resolve("done/2017011204/_SUCCESS")).exists();
  }

  private static void assertMarkers(SimulatedFeed feed, int count) {
    feed.pipeline.run("load");
    assertThat(
            TestFiles.files(feed.pipeline.path("done")).stream()
                .filter(file -> file.endsWith("_SUCCESS"))
                .map(file -> file.getParent().getFileName().toString()))
        .hasSize(count)
        .containsExactlyElementsOf(
            IntStream.range(-1, 22)
                .filter(index -> feed.blocks(index).isEmpty())
                .mapToObj(Event::period)
                .toList());
  }
}
