package restate.lock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.storage.Location;
import restate.testing.Disk;
import restate.testing.Locations;

class LockTest {
  private static final Holder HOLDER = new Holder("load", "etl@edge", 7, Instant.EPOCH);
  private static final Duration LEASE = Duration.ofSeconds(2);

  @TempDir Path folder;

  @Test
  void secondRunIsToldWhoHoldsItAndGetsItAfterwards() {
    Location state = Locations.of(folder);
    try (Lock first = Lock.take(state, HOLDER, Duration.ZERO)) {
      assertThatThrownBy(() -> Lock.take(state, HOLDER, Duration.ZERO))
          .hasMessageContaining("by etl@edge as process 7");
      first.check();
    }
    try (Lock second = Lock.take(state, HOLDER, Duration.ZERO)) {
      Disk.delete(folder.resolve("lock"));
      assertThatThrownBy(second::check).hasMessageContaining("lost the lock");
    }
  }

  @Test
  void leaseLastsWhileItsHolderLives() {
    LeaseLock holder = new LeaseLock(Locations.of(folder), LEASE);
    LeaseLock rival = new LeaseLock(Locations.of(folder), LEASE);

    assertThat(holder.tryTake(HOLDER)).isTrue();
    assertThat(rival.tryTake(HOLDER)).isFalse();
    holder.release();
    assertThat(rival.tryTake(HOLDER)).isTrue();
    rival.release();
  }

  @Test
  void silentHoldersLeaseIsTakenWhateverItsClockSaid() {
    Path dead = Disk.write(folder.resolve("000000000041.json"), "{}");
    Locations.of(dead).setModified(Instant.parse("2200-01-01T00:00:00Z").toEpochMilli());
    LeaseLock rival = new LeaseLock(Locations.of(folder), LEASE);

    assertThat(rival.tryTake(HOLDER)).isTrue();

    assertThat(Disk.files(folder)).containsExactly(folder.resolve("000000000042.json"));
    rival.release();
  }

  @Test
  void lockWhoseFileARivalHasMadeAnewIsLost() {
    try (Lock first = Lock.take(Locations.of(folder), HOLDER, Duration.ZERO)) {
      Disk.delete(folder.resolve("lock/lock"));
      Disk.write(folder.resolve("lock/lock"), "");

      assertThatThrownBy(first::check).hasMessageContaining("lost the lock");
    }
  }

  /** The ledger's numbers are the next guard after the lock. */
  @Test
  void ofRivalsThatCreateOneFileOnlyOneSucceeds() {
    for (int round = 0; round < 300; round++) {
      Location file = Locations.of(folder.resolve("entry-" + round));
      List<Location> drafts =
          Stream.generate(() -> file.parent().draft(out -> {})).limit(2).toList();
      CyclicBarrier start = new CyclicBarrier(drafts.size());
      List<CompletableFuture<Boolean>> rivals =
          drafts.stream()
              .map(
                  draft ->
                      CompletableFuture.supplyAsync(
                          () -> {
                            Disk.unchecked(start::await);
                            return draft.renameUnlessTaken(file);
                          },
                          task -> new Thread(task).start()))
              .toList();

      assertThat(rivals.stream().map(CompletableFuture::join))
          .containsExactlyInAnyOrder(true, false);
    }
  }
}
