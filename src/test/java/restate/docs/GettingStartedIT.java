package restate.docs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Runs each walk-through in one shell, and looks for each output that its page shows. */
class GettingStartedIT {
  private static final String NEXT_BLOCK = "=== next block ===";

  private final Page guide = Page.read(Path.of("docs/getting-started.md"));

  @Test
  void hiveWalkThroughPrintsWhatThePageShows() {
    walkThroughInACheckout(guide.section("On Hive").blocks());
  }

  @Test
  @Tag("slow")
  void readmePrintsWhatItShows() {
    List<Page.Block> blocks = new ArrayList<>();
    boolean runs = false;
    for (Page.Block block : Page.read(Path.of("README.md")).blocks()) {
      // The other commands build restate, or need the reader's own files.
      runs = block.isShell() ? block.text().startsWith("./restate") : runs;
      if (runs) {
        blocks.add(block);
      }
    }
    walkThroughInACheckout(blocks);
  }

  @Test
  @Tag("slow")
  void icebergWalkThroughPrintsWhatThePageShows(@TempDir Path bin, @TempDir Path folder) {
    writeLauncher(bin);

    walkThrough(
        guide.section("On Iceberg").blocks(),
        folder,
        Map.of("PATH", bin + File.pathSeparator + System.getenv("PATH")));
  }

  private static void walkThroughInACheckout(List<Page.Block> blocks) {
    Path checkout = SharedHive.newFolder("tutorial-");
    TestFiles.copy(Path.of("sample-data"), checkout.resolve("sample-data"));
    // The shared server stands in for the local Hive, and a URL needs a state folder.
    TestFiles.write(
        checkout.resolve("restate.yaml"),
        TestFiles.read(Path.of("restate.yaml")) + "state: state\n");
    writeLauncher(checkout);

    try {
      walkThrough(blocks, checkout, Map.of("RESTATE_URL", SharedHive.url()));
    } finally {
      TestPipeline.create().query("DROP TABLE IF EXISTS video_events");
    }
  }

  private static void writeLauncher(Path folder) {
    String launcher =
        "#!/bin/sh\nexec sh '" + System.getProperty("restate.install") + "/bin/restate' \"$@\"\n";
    assertThat(TestFiles.write(folder.resolve("restate"), launcher).toFile().setExecutable(true))
        .isTrue();
  }

  private static void walkThrough(
      List<Page.Block> blocks, Path folder, Map<String, String> environment) {
    String script =
        blocks.stream()
            .filter(Page.Block::isShell)
            .map(Page.Block::text)
            .collect(joining("echo '" + NEXT_BLOCK + "'\n", "set -e\nexec 2>&1\n", ""));

    CommandResult result;
    try (ChildProcess shell = new ChildProcess(folder, environment, List.of("sh", "-c", script))) {
      result = shell.end();
    }

    Iterator<String> outputs = Splitter.on(NEXT_BLOCK).split(result.exits(0).out()).iterator();
    String output = "";
    for (Page.Block block : blocks) {
      if (block.isShell()) {
        output = outputs.next();
      } else if (block.language().equals("text")) {
        assertThat(output).containsSubsequence(block.text().lines().toList());
      }
    }
    assertThat(blocks).anyMatch(block -> block.language().equals("text"));
  }
}
