package restate.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import restate.testing.ProtobufSamples;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** Checks the links, command lines and configurations of the docs and the examples. */
class ManualTest {
  private static final String PAGES = "restate.docs.Page#all";

  @TempDir Path folder;

  @ParameterizedTest
  @MethodSource(PAGES)
  void linksLeadSomewhere(Page page) {
    assertThat(page.relativeLinks().filter(link -> !exists(page.file(), link))).isEmpty();
  }

  @Test
  void pagesThatOtherFilesNameExist() {
    Stream<String> missing =
        Stream.of("src", "sql", "examples", "pom.xml", "restate.yaml", "docker-compose.yml")
            .flatMap(top -> TestFiles.files(Path.of(top)).stream())
            .flatMap(
                file ->
                    Page.find("(?<![\\w/])(docs/[\\w/-]+\\.md(?:#[\\w-]+)?)", TestFiles.read(file))
                        .filter(link -> !exists(Path.of("README.md"), link))
                        .map(link -> file + " names " + link));

    assertThat(missing).isEmpty();
  }

  @ParameterizedTest
  @MethodSource(PAGES)
  void commandsParse(Page page) {
    assertThat(page.commands()).allSatisfy(this::parse);
  }

  @ParameterizedTest
  @ValueSource(strings = {"crontab", "restate-watch.service", "rebuild-changed-hours.sh"})
  void commandsOfAnExampleParse(String name) {
    assertThat(ShellCommands.in(TestFiles.read(Path.of("examples", name))))
        .isNotEmpty()
        .allSatisfy(this::parse);
  }

  /** Prose has placeholders and leaves flags out, so only the names are checked. */
  @ParameterizedTest
  @MethodSource(PAGES)
  void flagsInProseBelongToTheirCommands(Page page) {
    CommandLine root = parser();
    for (String span : page.codeSpans().toList()) {
      CommandLine command = root;
      for (String word : Splitter.onPattern("\\s+").split(span)) {
        command = command.getSubcommands().getOrDefault(word, command);
        if (word.startsWith("--") && (command != root || span.startsWith("restate "))) {
          assertThat(command.getCommandSpec().optionsMap().containsKey(word.replace("--no-", "--")))
              .as("%s in `%s`", word, span)
              .isTrue();
        }
      }
    }
  }

  /** A block that names no table is a fragment, which goes on top of the sample's settings. */
  @ParameterizedTest
  @MethodSource(PAGES)
  void configurationsAreValid(Page page) {
    TestFiles.write(
        folder.resolve("_sample.yaml"),
        "table: video_events\nlanding: landing\nstate: state\n" + TestPipeline.COLUMNS);

    assertThat(page.blocks("yaml"))
        .allSatisfy(
            yaml ->
                validate(
                    yaml.matches("(?ms).*^table:.*") ? yaml : "extends: _sample.yaml\n" + yaml));
  }

  @Test
  void exampleConfigurationsAreValid() {
    validate(TestFiles.read(Path.of("restate.yaml")));
    TestFiles.write(folder.resolve("events.desc"), ProtobufSamples.DESCRIPTORS.toByteArray());
    assertThat(TestFiles.files(Path.of("examples/recipes")))
        .isNotEmpty()
        .allSatisfy(recipe -> validate(TestFiles.read(recipe)));
  }

  @Test
  void archivesAreNamedForThisRelease() {
    String version =
        Page.find("<version>(.*?)<", TestFiles.read(Path.of("pom.xml"))).findFirst().orElseThrow();

    assertThat(
            Stream.concat(Page.all().map(Page::file), TestFiles.files(Path.of("examples")).stream())
                .flatMap(file -> Page.find("restate-(\\d+\\.\\d+\\.\\d+)", TestFiles.read(file))))
        .containsOnly(version);
  }

  private void validate(String yaml) {
    TestPipeline pipeline = new TestPipeline(folder);
    TestFiles.write(pipeline.path("restate.yaml"), yaml);
    pipeline.run("validate").exits(0);
  }

  private void parse(List<String> command) {
    String[] args = command.toArray(String[]::new);
    try {
      parser(args).parseArgs(args);
    } catch (CommandLine.ParameterException e) {
      throw new AssertionError(e.getMessage());
    }
  }

  private CommandLine parser(String... args) {
    return new TestPipeline(folder)
        .newRestate(new StringWriter(), new StringWriter(), (step, subject) -> {})
        .parser(args);
  }

  private static boolean exists(Path from, String link) {
    List<String> parts = Splitter.on('#').splitToList(link);
    Path target = parts.get(0).isEmpty() ? from : from.resolveSibling(parts.get(0));
    return Files.exists(target)
        && (parts.size() == 1 || Page.read(target).anchors().contains(parts.get(1)));
  }
}
