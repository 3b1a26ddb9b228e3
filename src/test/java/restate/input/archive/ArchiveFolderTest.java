package restate.input.archive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.error.ErrorCode;
import restate.error.Failure;
import restate.testing.TestFiles;
import restate.testing.TestLocations;

class ArchiveFolderTest {
  @TempDir Path folder;

  @Test
  void unusedCopyIsDeletedOnlyIfTheLockIsStillHeld() {
    Path copy = TestFiles.write(folder.resolve("0a1b"), "rows");
    Failure lost = new Failure(ErrorCode.LOCK_LOST, "lost");

    assertThatThrownBy(
            () ->
                ArchiveFolder.deleteQuietly(
                    TestLocations.of(copy),
                    () -> {
                      throw lost;
                    }))
        .isSameAs(lost);
    assertThat(TestFiles.files(folder)).containsExactly(copy);
    assertThat(copy).hasContent("rows");

    ArchiveFolder.deleteQuietly(TestLocations.of(copy), () -> {});
    assertThat(folder).isEmptyDirectory();
  }
}
