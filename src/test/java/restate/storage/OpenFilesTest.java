package restate.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.TestFiles;
import restate.testing.TestLocations;

class OpenFilesTest {
  @ParameterizedTest
  @CsvSource({
    "1000, 1000, ext4, true",
    "0, 1000, xfs, true",
    "1000, 1001, ext4, false",
    "1000, 0, ext4, false",
    "1000, 1000, nfs4, false",
    "0, 0, cifs, false",
    "0, 0, fuse.sshfs, false"
  })
  void writersOfOtherUsersAndMachinesAreUnseen(int user, int owner, String mount, boolean seen) {
    assertThat(OpenFiles.canSeeWriters(user, owner, mount)).isEqualTo(seen);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void writersOfAnOwnFileOnADiskAreSeen(@TempDir Path folder) {
    Path file = TestFiles.write(folder.resolve("events.txt"), "row\n");
    assertThat(OpenFiles.canSeeWriters(TestLocations.of(file))).isTrue();
  }
}
