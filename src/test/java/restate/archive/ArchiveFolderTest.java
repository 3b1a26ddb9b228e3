package restate.archive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.archive.landing.LandingFile;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.model.PeriodId;
import restate.storage.ChecksumDelegate;
import restate.storage.FencedDeleter;
import restate.testing.TestFiles;
import restate.testing.TestLocations;

class ArchiveFolderTest {
  private static final PeriodId PERIOD = new PeriodId("2017011200");

  private final Failure lost = new Failure(ErrorCode.LOCK_LOST, "lost");
  private final FencedDeleter stale =
      new FencedDeleter(
          () -> {
            throw lost;
          });

  @TempDir Path folder;

  @Test
  void unusedCopyIsDeletedOnlyIfTheLockIsStillHeld() {
    Path copy = TestFiles.write(folder.resolve("0a1b"), "rows");
    AtomicInteger checks = new AtomicInteger();
    FencedDeleter lostAfterOneCheck =
        new FencedDeleter(
            () -> {
              if (checks.incrementAndGet() > 1) {
                throw lost;
              }
            });

    assertThatThrownBy(() -> ArchiveFolder.deleteQuietly(TestLocations.of(copy), lostAfterOneCheck))
        .isSameAs(lost);
    assertThat(TestFiles.files(folder)).containsExactly(copy);
    assertThat(copy).hasContent("rows");

    ArchiveFolder.deleteQuietly(TestLocations.of(copy), FencedDeleter.UNLOCKED);
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void runThatLostItsLockLeavesItsSuccessorsDraftInTheArchive() {
    Path draft = TestFiles.write(folder.resolve("archive/" + PERIOD + "/.draft-live"), "rows");
    Archive archive = new Archive(TestLocations.of(folder), ChecksumDelegate.NONE, stale);

    assertThatThrownBy(() -> archive.take(PERIOD, List.of(), () -> {})).isSameAs(lost);
    assertThat(draft).hasContent("rows");
  }

  @Test
  void fileWhoseCopyLacksItsStoreChecksumIsMovedIntoTheArchive() {
    TestFiles.write(folder.resolve("landing/a.txt"), "rows");
    LandingFile file =
        LandingFile.find(TestLocations.of(folder.resolve("landing")), "a.txt").orElseThrow();
    Archive archive =
        new Archive(TestLocations.of(folder), ChecksumDelegate.NONE, FencedDeleter.UNLOCKED);

    Archive.ArchivedFile stored =
        archive.restoreUnder("fs-0a1b", archive.folderOf(PERIOD), file, Archive.Door.OPEN);

    Path archived = folder.resolve("archive/" + PERIOD + "/fs-0a1b");
    assertThat(stored.location().onDisk()).contains(archived);
    assertThat(TestFiles.files(folder)).containsExactly(archived);
    assertThat(archived).hasContent("rows");
  }

  @Test
  void runThatLostItsLockLeavesItsSuccessorsRejects() {
    Path sample = TestFiles.write(folder.resolve("rejects/" + PERIOD + "/refused"), "sample");
    RejectStore rejects = new RejectStore(TestLocations.of(folder), stale);

    assertThatThrownBy(() -> rejects.keepRefused(PERIOD, List.of())).isSameAs(lost);
    assertThatThrownBy(() -> rejects.deleteRefused(PERIOD)).isSameAs(lost);
    Path draft = TestFiles.write(sample.resolveSibling(".draft-live"), "rows");
    assertThatThrownBy(() -> rejects.keep(PERIOD, out -> out.write('x'))).isSameAs(lost);

    assertThat(TestFiles.files(folder)).containsExactlyInAnyOrder(sample, draft);
    assertThat(sample).hasContent("sample");
  }
}
