package restate.commit.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.platform.Platform;
import restate.storage.FileWrites;
import restate.storage.Location;
import restate.testing.TestFiles;
import restate.testing.TestLocations;

class TableLockTest {
  private static final LockHolder HOLDER = new LockHolder("load", "etl@edge", 7, Instant.EPOCH);
  private static final Duration LEASE = Duration.ofSeconds(2);
  private static final Platform PLATFORM = Platform.system(Clock.systemUTC());

  @TempDir Path folder;

  @Test
  void secondRunIsToldWhoHoldsItAndGetsItAfterwards() {
    Location state = TestLocations.of(folder);
    try (TableLock first = TableLock.acquire(state, HOLDER, Duration.ZERO, PLATFORM)) {
      assertThatThrownBy(() -> TableLock.acquire(state, HOLDER, Duration.ZERO, PLATFORM))
          .hasMessageContaining("by etl@edge as process 7");
      first.check();
      assertThat(TableLock.seemsHeld(state, PLATFORM)).isTrue();
    }
    assertThat(TableLock.seemsHeld(state, PLATFORM)).isFalse();
    assertThat(folder.resolve("lock/holder.json")).isEmptyFile();
    try (TableLock second = TableLock.acquire(state, HOLDER, Duration.ZERO, PLATFORM)) {
      TestFiles.delete(folder.resolve("lock"));
      assertThatThrownBy(second::check).hasMessageContaining("lost the lock");
    }
  }

  @Test
  void leaseLastsWhileItsHolderLives() {
    LeaseLock holder = new LeaseLock(TestLocations.of(folder), LEASE, PLATFORM);
    LeaseLock rival = new LeaseLock(TestLocations.of(folder), LEASE, PLATFORM);

    assertThat(holder.tryTake(HOLDER)).isTrue();
    assertThat(rival.tryTake(HOLDER)).isFalse();
    holder.release();
    assertThat(rival.tryTake(HOLDER)).isTrue();
    rival.release();
  }

  @Test
  void silentHoldersLeaseIsTakenWhateverItsClockSaid() {
    Path dead = TestFiles.write(folder.resolve("000000000041.json"), "{}");
    FileWrites.setModified(
        TestLocations.of(dead), Instant.parse("2200-01-01T00:00:00Z").toEpochMilli());
    LeaseLock rival = new LeaseLock(TestLocations.of(folder), LEASE, PLATFORM);

    assertThat(rival.tryTake(HOLDER)).isTrue();

    assertThat(TestFiles.files(folder)).containsExactly(folder.resolve("000000000042.json"));
    rival.release();
  }

  @Test
  void lockWhoseFileARivalHasMadeAnewIsLost() {
    try (TableLock first =
        TableLock.acquire(TestLocations.of(folder), HOLDER, Duration.ZERO, PLATFORM)) {
      TestFiles.delete(folder.resolve("lock/lock"));
      TestFiles.write(folder.resolve("lock/lock"), "");

      assertThatThrownBy(first::check).hasMessageContaining("lost the lock");
    }
  }

  /** The ledger's numbers are the next guard after the lock. */
  @Test
  void ofRivalsThatCreateOneFileOnlyOneSucceeds() {
    for (int round = 0; round < 300; round++) {
      Location file = TestLocations.of(folder.resolve("entry-" + round));
      List<Location> drafts =
          Stream.generate(() -> file.parent().draft(out -> {})).limit(2).toList();
      CyclicBarrier start = new CyclicBarrier(drafts.size());
      List<CompletableFuture<Boolean>> rivals =
          drafts.stream()
              .map(
                  draft ->
                      CompletableFuture.supplyAsync(
                          () -> {
                            TestFiles.unchecked(start::await);
                            return draft.renameUnlessTaken(file);
                          },
                          task -> new Thread(task).start()))
              .toList();

      assertThat(rivals.stream().map(CompletableFuture::join))
          .containsExactlyInAnyOrder(true, false);
    }
  }
}
