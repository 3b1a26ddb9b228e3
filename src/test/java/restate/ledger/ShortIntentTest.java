package restate.ledger;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.storage.Checksum;
import restate.storage.Location;
import restate.testing.TestFiles;
import restate.testing.TestLedgers;
import restate.testing.TestLocations;

class ShortIntentTest {
  private static final int LOADS = 230;

  @TempDir Path folder;

  @Test
  void periodsOfManyLoadsTakeLittleRoomAndReadBackWhole() {
    Location state = TestLocations.of(folder);
    Ledger ledger = TestLedgers.open(state);
    Random random = new Random(1);
    List<Version> written = new ArrayList<>();
    List<Version.SourceFile> files = new ArrayList<>();
    for (int number = 1; number <= LOADS; number++) {
      FileFingerprint file =
          new FileFingerprint(random.nextLong() + ".txt", Checksum.of("" + number), 1, 1);
      PeriodChange change = TestLedgers.change(0, number, file, 1);
      // Now and then a file is withdrawn, or an attempt is interrupted.
      if (number % 70 == 0) {
        files.remove(0);
      }
      files.addAll(change.version().files());
      files.sort(Comparator.comparing(Version.SourceFile::name));
      change = change.withFiles(List.copyOf(files));
      if (number % 45 == 0) {
        ledger.append(TestLedgers.intent(ledger.lastRun() + 1, List.of(change)));
      }
      TestLedgers.commit(
          ledger, List.of(change, TestLedgers.change(1, number, TestLedgers.file(1, number), 1)));
      ledger.writeCheckpointIfDue();
      written.add(change.version());
    }

    for (Ledger read : List.of(TestLedgers.open(state), TestLedgers.openWhole(state))) {
      assertThat(read.period(written.get(0).processTime()).versions())
          .map(PeriodHistory.Committed::version)
          .isEqualTo(written);
    }
    List<String> entries =
        TestFiles.files(folder).stream()
            .filter(file -> file.toString().endsWith(".json"))
            .map(TestFiles::read)
            .toList();
    assertThat(entries)
        .filteredOn(entry -> entry.contains("\"continues\""))
        .allMatch(entry -> entry.startsWith("{\"format\":2"))
        .hasSizeGreaterThan(LOADS - 30);
    assertThat(entries)
        .filteredOn(entry -> !entry.contains("\"continues\""))
        .allMatch(entry -> entry.startsWith("{\"format\":1"));
    // Whole lists would name a file 26,000 times.
    assertThat(
            entries.stream()
                .mapToInt(entry -> StringUtils.countMatches(entry, "\"in_landing\""))
                .sum())
        .isLessThan(3_000);
  }
}
