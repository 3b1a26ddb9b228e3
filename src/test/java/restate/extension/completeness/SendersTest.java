package restate.extension.completeness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ObjectArrays;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.ledger.Entry;
import restate.ledger.FileFingerprint;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.testing.Event;
import restate.testing.TestLedgers;
import restate.testing.TestPipeline;

/** What a missing sender does to the estimate, to {@code wait} and to the markers. */
class SendersTest {
  private static final long[] BY_LAG = {300, 140, 60};

  @TempDir Path folder;
  private final SenderFeed files = new SenderFeed();
  private SimulatedFeed feed;

  @BeforeEach
  void create() {
    feed = new SimulatedFeed(folder.resolve("plain"));
  }

  @Test
  void silentSenderLowersTheEstimateAndHoldsItsHoursUntilItsFilesLand() {
    send(0, 36, "ams", "fra");
    send(0, 30, "lon");
    load();

    assertThat(feed.blocks(26)).isEmpty();
    assertThat(feed.blocks(27)).containsExactly("sender");
    assertThat(
            feed.pipeline
                .json("wait", "--event-time", Event.period(30))
                .each("blocked_by", "message")
                .get(0))
        .isEqualTo(
            "Sender lon is missing from 2017011306 to 2017011311, and usually has 33.3% of the rows."
                + " Load its files when they land. If they never will:"
                + " restate skip --sender lon --reason TEXT");
    JsonNode hour = feed.hour(30);
    assertThat(hour.get("rows").asLong()).isEqualTo(1_000);
    assertThat(hour.get("expected").asLong()).isEqualTo(1_500);
    assertThat(hour.get("low").asLong()).isEqualTo(1_000);
    assertThat(hour.get("high").asLong()).isBetween(1_501L, 1_600L);
    assertThat(feed.pipeline.run("completeness").out())
        .contains("Sender lon is missing from 2017011306");
    assertThat(missing("--as-of", Event.period(29))).isEmpty();

    send(30, 36, "lon");
    load();
    assertThat(feed.blocks(30)).isEmpty();
    assertThat(missing()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"-lon.txt", "-lon-backlog.txt.gz", "-replay.txt"})
  void backlogInOneFilePassesTheHoursAndLeavesTheCurveAsItWas(String name) {
    send(0, 41, "ams", "fra");
    send(0, 30, "lon");
    send(40, 41, "lon");
    sendLate(30, 40, 40, name);
    load();

    feed.pipeline.ok("wait", "--event-time", Event.period(27) + ".." + Event.period(36));
    assertThat(feed.curve()).containsEntry(3, 1.0);
    assertThat(feed.curve().get(1)).isCloseTo(0.6, within(0.005));
    assertThat(feed.hour(33).get("expected").asLong()).isEqualTo(1_500);
    assertThat(feed.hour(39).get("expected").asDouble()).isCloseTo(1_500, within(15.0));
  }

  @Test
  void halfABacklogPassesOnlyItsOwnHours() {
    send(0, 44, "ams", "fra");
    send(0, 30, "lon");
    send(40, 44, "lon");
    sendLate(35, 40, 42, "-lon.txt");
    load();

    assertThat(feed.blocks(31)).contains("sender");
    assertThat(feed.blocks(36)).isEmpty();
  }

  @Test
  void backlogThatLacksItsOldestRowsLeavesThoseHoursHeld() {
    send(0, 62, "ams", "fra");
    send(0, 30, "lon");
    send(60, 62, "lon");
    sendLate(32, 60, 60, "-lon.txt");
    load();

    assertThat(feed.blocks(29)).contains("sender");
    assertThat(feed.blocks(40)).isEmpty();
  }

  @Test
  void largestSenderIsAwaitedInFullSoonAfterAnotherHasCaughtUp() {
    send(0, 20, "ams");
    sendLate(20, 24, 23, "-ams.txt");
    send(24, 50, "ams");
    for (int copy = 0; copy < 9; copy++) {
      send(0, 30, "lon");
    }
    load();

    assertThat(feed.blocks(45)).contains("sender");
    assertThat(feed.hour(45).get("expected").asDouble()).isCloseTo(5_000, within(100.0));
  }

  @Test
  void senderOfEmptyFilesIsMissingUnlessAllAreEmpty() {
    send(0, 30, "ams", "fra", "lon");
    sendEmpty(30, "ams", "fra", "lon");
    send(31, 34, "ams", "fra", "lon");
    load();
    assertThat(missing()).isEmpty();

    send(34, 40, "ams", "fra");
    IntStream.range(34, 40).forEach(period -> sendEmpty(period, "lon"));
    load();
    assertThat(missing()).containsExactly("lon");
    assertThat(feed.blocks(34)).contains("sender");
  }

  @Test
  void gapHoldsTheHoursOfThePeriodInWhichALoneSenderCameBack() {
    send(0, 30, "lon");
    send(33, 34, "lon");
    send(34, 42, "lon", "lon");
    load();

    assertThat(feed.blocks(33)).contains("gap");
    assertThat(feed.blocks(34)).doesNotContain("gap");
  }

  @Test
  void senderStopsCountingAfterTheHorizon() {
    feed = new SimulatedFeed(folder, Grain.HOUR, "1h", "completeness: {horizon: 8h}");
    send(0, 38, "ams", "fra");
    send(0, 30, "lon");
    load();
    assertThat(feed.blocks(32)).contains("sender");

    send(38, 39, "ams", "fra");
    load();
    assertThat(feed.blocks(32)).isEmpty();
    assertThat(missing()).isEmpty();
  }

  @Test
  void skippedSenderHoldsNothingUntilItHasComeBack() {
    feed = new SimulatedFeed(folder, Grain.HOUR, "1h", "completeness: {markers: ready}");
    send(0, 36, "ams");
    send(0, 30, "lon-1", "fra");
    load();
    assertThat(feed.unmarked(20, 32)).containsExactly(27, 28, 29, 30, 31);
    String[] skip = {"skip", "--sender", "lon", "--sender", "fra", "--reason", "closed"};

    feed.pipeline.ok("skip", "--sender", "lon", "--reason", "closed", "--dry-run");
    assertThat(missing()).containsExactly("fra", "lon-1");
    assertThat(feed.pipeline.ok(skip).json().get("skipped_senders"))
        .hasToString("[\"lon-1\",\"fra\"]");
    assertThat(feed.pipeline.path("ready/" + Event.period(31) + "/_SUCCESS")).exists();
    assertThat(feed.pipeline.ok(skip).json().get("run").isNull()).isTrue();
    assertThat(feed.pipeline.run("history").out()).contains("skip of sender lon-1", "closed");

    feed.ledger.catchUp();
    send(36, 46, "ams");
    send(38, 42, "fra");
    load();
    assertThat(feed.blocks(34)).isEmpty();
    assertThat(feed.blocks(42)).contains("sender");
    assertThat(missing()).containsExactly("fra");
  }

  @Test
  void skipNamesTheSendersWhenItCannotTellWhichIsMeant() {
    send(0, 20, "web-01", "web-02");
    send(0, 17, "db");
    load();
    long entries = feed.ledger.length();

    assertThat(
            feed.pipeline
                .run("skip", "--sender", "db", "--sender", "lon", "--reason", "x")
                .exits(2)
                .err())
        .contains(
            "There is no sender \"lon\". The senders are db, web-01, web-02.", "Missing: db.");
    assertThat(feed.pipeline.run("skip", "--sender", "web", "--reason", "x").exits(2).err())
        .contains("\"web\" fits web-01, web-02.");
    feed.pipeline.run("skip", "--sender", "db").exits(2);
    feed.pipeline.run("skip", "--reason", "x").exits(2);
    feed.pipeline.run("skip", "a.txt", "--sender", "db", "--reason", "x").exits(2);
    feed.ledger.catchUp();
    assertThat(feed.ledger.length()).isEqualTo(entries);
  }

  @Test
  void firstFileOfTheNewestPeriodTakesNoHourBack() {
    feed = new SimulatedFeed(folder, Grain.HOUR, "1h", "watermark: {delay: 0s}");
    send(0, 36, "ams", "fra", "lon");
    load();
    assertThat(feed.blocks(33)).isEmpty();
    assertThat(feed.blocks(34)).containsExactly("watermark");
    send(36, 37, "ams");
    load();

    assertThat(feed.blocks(33)).isEmpty();
    assertThat(feed.blocks(34)).containsExactly("sender", "sender");
    assertThat(feed.pipeline.ok("completeness").each("missing_senders", "overdue"))
        .containsExactly("false", "false");
    assertThat(feed.hour(35).get("expected").asDouble()).isCloseTo(1_500, within(15.0));
  }

  @Test
  void senderWhoseFileWasLeftOutHasSent() {
    send(0, 36, "ams", "fra");
    send(0, 30, "lon");
    send(32, 36, "lon");
    load();
    assertThat(missing()).containsExactly("lon");

    feed.ledger.append(new Entry.Copies(new PeriodId(Event.period(30)), List.of(leftOut(30))));
    feed.ledger.append(new Entry.Skip(TestLedgers.intent(9, List.of()).run(), leftOut(31), "bad"));
    assertThat(missing()).isEmpty();
  }

  @Test
  void patternSaysWhoSends() {
    send(0, 36, "00001", "00002");
    send(0, 30, "00003");
    load();
    assertThat(missing()).isEmpty();

    feed.pipeline.configure(
        TestPipeline.COLUMNS + "source: {file-pattern: '(?<period>\\d+)-(?<sender>\\d+).txt'}");
    assertThat(missing()).containsExactly("00003");
  }

  @ParameterizedTest
  @ValueSource(strings = {"15m hour", "1d hour", "1h day", "1d day"})
  void periodsOfAnyLengthHoldOnlyWhatTheyLack(String shape) {
    Grain grain = shape.endsWith("day") ? Grain.DAY : Grain.HOUR;
    String length = shape.substring(0, shape.indexOf(' '));
    int minutes = Map.of("15m", 15, "1h", 60, "1d", 1440).getOrDefault(length, 0);
    feed = new SimulatedFeed(folder, grain, length, "");
    int perStep = Math.max(grain.seconds() / 60 / minutes, 1);
    int outage = 16 * perStep;
    LocalDateTime first = LocalDateTime.ofInstant(Event.start(0), ZoneOffset.UTC);
    DateTimeFormatter digits =
        DateTimeFormatter.ofPattern(
            minutes == 15 ? "yyyyMMddHHmm" : minutes == 60 ? "yyyyMMddHH" : "yyyyMMdd",
            Locale.ROOT);
    for (int index = 0; index < outage + 2 * perStep; index++) {
      LocalDateTime start = first.plusMinutes((long) index * minutes);
      for (String sender : index < outage ? List.of("ams", "fra", "lon") : List.of("ams", "fra")) {
        for (int minute = 0; minute < minutes; minute += 60) {
          EventHour hour =
              grain.hourAt(grain.index(start.plusMinutes(minute).toInstant(ZoneOffset.UTC)));
          files.add(
              new PeriodId(digits.format(start)), digits.format(start) + "-" + sender, hour, 50);
        }
      }
    }
    load();

    JsonNode lon = feed.pipeline.ok("completeness").json().get("missing_senders").get(0);
    long firstHeld =
        grain.index(first.plusMinutes((long) outage * minutes).toInstant(ZoneOffset.UTC));
    int held = 2 * perStep * minutes * 60 / grain.seconds();
    assertThat(lon.get("held_hours").valueStream().map(JsonNode::asText))
        .isEqualTo(
            IntStream.range(0, held)
                .mapToObj(at -> grain.hourAt(firstHeld + at).digits())
                .toList());
  }

  @Test
  void simulatedOutagesHoldTheirHoursAndNoOthers() {
    SenderSimulation.Score score = SenderSimulation.score(folder, 3, 5, 150);

    assertThat(score.caught()).isPositive().isEqualTo(score.outages());
    assertThat(score.delayed()).isZero();
  }

  private static FileFingerprint leftOut(int period) {
    return new FileFingerprint(Event.period(period) + "-lon.txt", "00", 1, 1);
  }

  private void send(int from, int to, String... senders) {
    for (String sender : senders) {
      for (int period = from; period < to; period++) {
        sendLate(period, period + 1, period, "-" + sender + ".txt");
      }
    }
  }

  private void sendEmpty(int period, String... senders) {
    String digits = Event.period(period);
    for (String sender : senders) {
      files.add(new PeriodId(digits), digits + "-" + sender + ".txt", new EventHour(digits), 0);
    }
  }

  /** Puts the rows of some periods into one file of another. */
  private void sendLate(int from, int to, int period, String ending) {
    String digits = Event.period(period);
    for (int own = from; own < to; own++) {
      for (int lag = 1; lag <= BY_LAG.length; lag++) {
        files.add(
            new PeriodId(digits),
            digits + ending,
            new EventHour(Event.period(own - lag)),
            BY_LAG[lag - 1]);
      }
    }
  }

  private void load() {
    files.load(feed.ledger);
    feed.ledger.writeCheckpointIfDue();
  }

  private List<String> missing(String... flags) {
    return feed.pipeline
        .ok(ObjectArrays.concat("completeness", flags))
        .each("missing_senders", "name");
  }
}
