package restate;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.File;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import restate.testing.ChildProcess;
import restate.testing.CommandResult;
import restate.testing.SharedHive;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/**
 * Runs each walk-through of docs/getting-started.md in one shell, and looks for each output that
 * the page shows.
 */
class GettingStartedIT {
  private static final Pattern BLOCK = Pattern.compile("(?s)```(sh|text)\\n(.*?)```");
  private static final String NEXT_BLOCK = "=== next block ===";

  @Test
  void hiveWalkThroughPrintsWhatThePageShows() {
    Path checkout = SharedHive.newFolder("tutorial-");
    TestFiles.copy(Path.of("sample-data"), checkout.resolve("sample-data"));
    // The shared server stands in for the local Hive, and a URL needs a state folder.
    TestFiles.write(
        checkout.resolve("restate.yaml"),
        TestFiles.read(Path.of("restate.yaml")) + "state: state\n");
    writeLauncher(checkout);

    try {
      walkThrough("On Hive", checkout, Map.of("RESTATE_URL", SharedHive.url()));
    } finally {
      TestPipeline.create().query("DROP TABLE IF EXISTS video_events");
    }
  }

  @Test
  @Tag("slow")
  void icebergWalkThroughPrintsWhatThePageShows(@TempDir Path bin, @TempDir Path folder) {
    writeLauncher(bin);

    walkThrough(
        "On Iceberg", folder, Map.of("PATH", bin + File.pathSeparator + System.getenv("PATH")));
  }

  private static void writeLauncher(Path folder) {
    String launcher =
        "#!/bin/sh\nexec sh '" + System.getProperty("restate.install") + "/bin/restate' \"$@\"\n";
    assertThat(TestFiles.write(folder.resolve("restate"), launcher).toFile().setExecutable(true))
        .isTrue();
  }

  private static void walkThrough(String heading, Path folder, Map<String, String> environment) {
    List<MatchResult> blocks = BLOCK.matcher(section(heading)).results().toList();
    String script =
        blocks.stream()
            .filter(GettingStartedIT::isCommand)
            .map(block -> block.group(2))
            .collect(joining("echo '" + NEXT_BLOCK + "'\n", "set -e\nexec 2>&1\n", ""));

    CommandResult result;
    try (ChildProcess shell = new ChildProcess(folder, environment, List.of("sh", "-c", script))) {
      result = shell.end();
    }

    Iterator<String> outputs = Splitter.on(NEXT_BLOCK).split(result.exits(0).out()).iterator();
    String output = "";
    for (MatchResult block : blocks) {
      if (isCommand(block)) {
        output = outputs.next();
      } else {
        assertThat(output).containsSubsequence(block.group(2).lines().toList());
      }
    }
    assertThat(blocks).anyMatch(block -> !isCommand(block));
  }

  private static String section(String heading) {
    return Splitter.on("\n## ")
        .splitToStream(TestFiles.read(Path.of("docs/getting-started.md")))
        .filter(section -> section.startsWith(heading + "\n"))
        .findFirst()
        .orElseThrow();
  }

  private static boolean isCommand(MatchResult block) {
    return block.group(1).equals("sh");
  }
}
