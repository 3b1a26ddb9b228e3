package restate.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.config.ReplaceMode;
import restate.model.EventHour;
import restate.model.PeriodId;
import restate.model.PeriodRange;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.testing.Event;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;

class CheckpointTest {
  private static final int PERIODS = 40;

  @TempDir Path folder;

  @Test
  void ledgerIsTheSameWithACheckpointAsWithout() {
    Random random = new Random(1);
    Set<Long> sizes = new HashSet<>();
    for (int run = 0; run < 60; run++) {
      Ledger ledger = TestLedgers.open(state());
      for (int step = random.nextInt(6); step >= 0; step--) {
        appendSomething(ledger, random);
      }
      ledger.writeCheckpointIfDue();

      assertThat(facts(TestLedgers.open(state()))).isEqualTo(facts(TestLedgers.openWhole(state())));
      sizes.add(checkpoint().toFile().length());
    }
    assertThat(sizes).hasSizeGreaterThan(4);
  }

  @Test
  void coveredEntriesAreReadOnlyWhenTheirPeriodIsAskedFor() {
    fill();
    TestFiles.write(folder.resolve("ledger/000000/000000002.json"), "{");

    Ledger ledger = TestLedgers.open(state());

    assertThat(ledger.summaries()).hasSize(PERIODS);
    assertThat(ledger.rows(period(1))).isEqualTo(3);
    assertThat(arrivals(ledger, period(0)).values()).containsExactly(2L, 1L);
    assertThatThrownBy(() -> ledger.period(period(0))).hasMessageContaining("000000002.json");
    assertThatThrownBy(() -> TestLedgers.openWhole(state())).hasMessageContaining("000000002.json");
  }

  @Test
  void arrivalsThatTheCheckpointHasNoRoomForComeFromTheEntries() {
    long[] rowsByLag = LongStream.rangeClosed(1, 1_100).toArray();
    Ledger writer = TestLedgers.open(state());
    TestLedgers.commit(
        writer,
        IntStream.range(0, 64)
            .mapToObj(index -> TestLedgers.change(index, 1, TestLedgers.file(index, 1), rowsByLag))
            .toList());
    writer.writeCheckpointIfDue();
    assertThat(checkpoint().toFile().length()).isBetween(1_000_000L, 1_100_000L);

    Ledger ledger = TestLedgers.open(state());
    for (int index : List.of(63, 0)) {
      assertThat(arrivals(ledger, period(index)))
          .hasSize(1_100)
          .isEqualTo(arrivals(writer, period(index)));
    }
  }

  @Test
  void damagedCheckpointIsPassedOver() throws IOException {
    List<Object> wanted = facts(fill());
    byte[] whole = Files.readAllBytes(checkpoint());
    byte[] flipped = whole.clone();
    flipped[whole.length / 2] ^= 1;

    for (byte[] damaged : List.of(flipped, Arrays.copyOf(whole, 500), new byte[0])) {
      TestFiles.write(checkpoint(), damaged);
      assertThat(facts(TestLedgers.open(state()))).isEqualTo(wanted);
    }
  }

  @Test
  void checkpointOfEntriesThatAreNotThereIsPassedOver() {
    long length = fill().length();
    TestFiles.delete(folder.resolve("ledger/000000/0000000" + length + ".json"));
    assertThat(TestLedgers.open(state()).unfinished()).containsExactly(period(PERIODS - 1));

    TestLedgers.open(state()).append(new Entry.Checksums(List.of()));
    assertThat(TestLedgers.open(state()).unfinished()).containsExactly(period(PERIODS - 1));
  }

  private Ledger fill() {
    Ledger ledger = TestLedgers.open(state());
    for (int index = 0; index < PERIODS; index++) {
      TestLedgers.commit(
          ledger, List.of(TestLedgers.change(index, 1, TestLedgers.file(index, 1), 1, 2)));
    }
    ledger.writeCheckpointIfDue();
    return ledger;
  }

  private static void appendSomething(Ledger ledger, Random random) {
    int first = random.nextInt(PERIODS - 2);
    List<PeriodChange> changes =
        IntStream.range(first, first + 1 + random.nextInt(2))
            .mapToObj(
                index ->
                    TestLedgers.change(
                        index,
                        ledger.period(period(index)).versions().size() + 1,
                        TestLedgers.file(index, random.nextInt(3)),
                        random.nextInt(3),
                        random.nextInt(2)))
            .toList();
    Entry.Intent intent = TestLedgers.intent(ledger.lastRun() + 1, changes);
    FileFingerprint file = TestLedgers.file(first, random.nextInt(3));
    PeriodChange forgetting =
        new PeriodChange(
            changes.get(0).version(), ReplaceMode.DROP, List.of(), List.of(file.name()));
    switch (random.nextInt(9)) {
      case 0 -> ledger.append(intent);
      case 1 -> ledger.append(new Entry.Adoption(intent.run(), changes));
      case 2 -> ledger.append(new Entry.Skip(intent.run(), file, "why"));
      case 3 -> ledger.append(new Entry.Refused(period(first), "files", "why"));
      case 4 -> ledger.append(new Entry.Checksums(List.of(file)));
      case 5 -> TestLedgers.commit(ledger, List.of(forgetting));
      default -> TestLedgers.commit(ledger, changes);
    }
  }

  /** All that a ledger can be asked. */
  private static List<Object> facts(Ledger ledger) {
    List<Object> facts =
        new ArrayList<>(
            List.of(
                ledger.id(),
                ledger.length(),
                ledger.lastRun(),
                ledger.summaries(),
                ledger.summaries().stream()
                    .map(one -> arrivals(ledger, one.processTime()))
                    .toList(),
                ledger.unfinished(),
                ledger.readSpecs().toList(),
                ledger.periods(Optional.empty()),
                ledger
                    .scans()
                    .entriesOf(Optional.of(new PeriodRange(period(3), period(9))))
                    .toList()));
    for (int index = 0; index < PERIODS; index++) {
      PeriodHistory history = ledger.period(period(index));
      facts.addAll(
          List.of(history.versions(), history.unfinished(), ledger.refusal(period(index))));
      for (int version = 0; version < 3; version++) {
        FileFingerprint file = TestLedgers.file(index, version);
        FileIndex files = ledger.files();
        facts.addAll(
            List.of(
                files.lastTaken(file.name()),
                files.periodOf(file.name()),
                files.skipped(file.name()),
                files.knownChecksum(
                    file.name(),
                    new FileEntry(
                        TestLocations.of(Path.of(file.name()).toAbsolutePath()),
                        false,
                        file.size(),
                        file.modified(),
                        file.mark())),
                files.holderOf(file.sha256())));
      }
    }
    return facts;
  }

  private static Map<Instant, Long> arrivals(Ledger ledger, PeriodId period) {
    Map<Instant, Long> hours = new TreeMap<>();
    ledger.forEachArrival(period, hours::put);
    return hours;
  }

  private static PeriodId period(int index) {
    return new PeriodId(Event.period(index));
  }

  private Path checkpoint() {
    return folder.resolve("ledger/checkpoint-6");
  }

  private Location state() {
    return TestLocations.of(folder);
  }

  @Test
  void checkpointFollowsAFloor() {
    Location place = TestLocations.of(folder.resolve("expiring"));
    Ledger ledger = TestLedgers.open(place);
    IntStream.range(0, 70)
        .forEach(
            index ->
                TestLedgers.commit(
                    ledger,
                    List.of(TestLedgers.change(index, 1, TestLedgers.file(index, 1), 3, 2))));
    ledger.writeCheckpointIfDue();

    for (int floor : List.of(10, 68)) {
      Ledger later = TestLedgers.open(place);
      later.append(
          new Entry.ExpiryIntent(
              TestLedgers.intent(71, List.of()).run(),
              new RetentionCutoffs(new EventHour(Event.period(floor)), null, null)));
      later.writeCheckpointIfDue();

      assertThat(TestLedgers.open(place).summaries())
          .isEqualTo(TestLedgers.openWhole(place).summaries());
      assertThat(TestLedgers.open(place).maintenance()).isEqualTo(later.maintenance());
      assertThat(later.summaries().stream().mapToLong(PeriodSummary::rows).sum())
          .isEqualTo(3 + 5 * (68 - floor));
    }
  }
}
