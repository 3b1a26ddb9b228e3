package restate.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

class PrivateFoldersTest {
  @TempDir Path folder;

  @Test
  void existingArchiveIsClosedAndKeepsItsGroupsRights() throws IOException {
    Path archive = Files.createDirectory(folder.resolve("archive"));
    Path staging = Files.createDirectory(folder.resolve("staging"));
    Files.setAttribute(archive, "unix:mode", 02775);
    Files.setAttribute(staging, "unix:mode", 0755);

    assertThat(PrivateFolders.closeState(TestLocations.of(folder))).isEmpty();

    assertThat(mode(archive)).isEqualTo("2770");
    assertThat(mode(staging)).isEqualTo("755");
  }

  @Test
  void writingRunLeavesNoFileOpenToOtherUsers() throws IOException {
    TestPipeline pipeline = new TestPipeline(folder).configure(TestPipeline.COLUMNS);
    pipeline.land("2017011200-1.txt", "secret\n");

    pipeline.ok("skip", "2017011200-1.txt", "--reason", "a test");

    Path state = pipeline.path("state");
    assertThat(TestFiles.files(state.resolve("archive"))).isNotEmpty();
    for (Path file : TestFiles.files(state)) {
      assertThat(mode(state.resolve(state.relativize(file).getName(0))))
          .as("%s", file)
          .endsWith("0");
    }
  }

  private static String mode(Path file) throws IOException {
    return Integer.toOctalString((int) Files.getAttribute(file, "unix:mode") & 07777);
  }
}
