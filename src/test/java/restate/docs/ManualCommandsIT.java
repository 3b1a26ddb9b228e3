package restate.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.testing.CommandResult;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Runs the commands of each page on the sample, in their order. */
@Tag("slow")
class ManualCommandsIT {
  /** These need a server, a folder or a table of the reader's own, or do not end. */
  private static final Pattern CANNOT_RUN =
      Pattern.compile(
          "^(init|local|query|land|rollup|export|delta|mirror)\\b"
              + "|://| /|--(url|watch|from-table|since|sender)( |$)");

  /** {@link GettingStartedIT} runs the walk-throughs. */
  static Stream<Page> pages() {
    return Page.all()
        .filter(page -> !page.toString().matches("README.md|.*getting-started.md"))
        .filter(page -> page.commands().anyMatch(ManualCommandsIT::canRun));
  }

  @ParameterizedTest
  @MethodSource("pages")
  void commandsSucceed(Page page) {
    TestPipeline pipeline = withSample(TestPipeline.onIceberg(), "retention: {table: 400d}");
    pipeline.ok("load");

    page.commands().filter(ManualCommandsIT::canRun).forEach(command -> run(pipeline, command));

    pipeline.ok("verify", "--deep");
  }

  @Test
  void rollupGivesRows() {
    Page page = Page.read(Path.of("docs/rollups-and-copies.md")).section("Rollups");
    TestPipeline pipeline =
        withSample(TestPipeline.create(), page.blocks("yaml").findFirst().orElseThrow());

    List<String> outputs = page.commands().map(command -> run(pipeline, command)).toList();

    assertThat(outputs).anyMatch(output -> output.contains("PLAY-START"));
  }

  private static boolean canRun(List<String> command) {
    return !CANNOT_RUN.matcher(String.join(" ", command)).find();
  }

  private static TestPipeline withSample(TestPipeline pipeline, String yaml) {
    TestFiles.copy(Path.of("sample-data"), pipeline.path("sample-data"));
    TestFiles.write(pipeline.path("ids.txt"), "device-7\n");
    TestFiles.write(pipeline.path("export.csv"), "device-8,PLAY-START,2017-01-12T00:59:01Z,12,3\n");
    return pipeline
        .at("2017-01-12T04:30:00Z")
        .configure("landing: sample-data/landing\n" + TestPipeline.COLUMNS + yaml);
  }

  @CanIgnoreReturnValue
  private static String run(TestPipeline pipeline, List<String> command) {
    if (command.get(0).equals("skip")) {
      TestFiles.write(
          pipeline.path("sample-data/landing/" + command.get(1)),
          "device-9\tPLAY-STOP\t2017-01-12T01:30:00Z\t12\t5\n");
    }
    // No file is going to land, so no command may wait for one.
    Stream<String> args =
        IntStream.range(0, command.size())
            .mapToObj(
                at -> at > 0 && command.get(at - 1).equals("--timeout") ? "0s" : command.get(at))
            .map(word -> word.replace("video_events", pipeline.table()));
    CommandResult result = pipeline.run(args.toArray(String[]::new));
    assertThat(result.status()).as("%s%n%s", command, result.err()).isZero();
    return result.out();
  }
}
