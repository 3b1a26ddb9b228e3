package restate.format.text;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.CheckRunner;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

class EncodingTest {
  private static final Charset WESTERN = Charset.forName("windows-1252");

  @TempDir Path folder;
  private CheckRunner checker;

  @BeforeEach
  void configure() {
    checker = new CheckRunner(folder, "name: string");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-16", "x-UTF-16LE-BOM", "X-UTF-32LE-BOM"})
  void byteOrderMarkComesBeforeTheKey(String encoding) {
    byte[] bytes = lines("Łódź").getBytes(Charset.forName(encoding));

    assertThat(checker.rows(bytes)).containsExactly("[$T,`Łódź`]");
    assertThat(checker.source("encoding: windows-1250").rows(bytes)).containsExactly("[$T,`Łódź`]");
  }

  @ParameterizedTest
  @CsvSource({
    "windows-1250, Łódź",
    "windows-1254, Şişli",
    "windows-1252, Café",
    "windows-1251, Привет",
    "UTF-16LE, Café",
    "UTF-16BE, Café"
  })
  void otherEncodingIsRefusedUntilTheKeyNamesIt(String encoding, String name) {
    byte[] bytes = lines(name).getBytes(Charset.forName(encoding));

    checker.check(bytes).exits(3).says("UTF-8", "source.encoding");
    assertThat(checker.source("encoding: " + encoding).rows(bytes))
        .containsExactly("[$T,`" + name + "`]");
  }

  @Test
  void cutCharacterIsARejectAndNoOtherLetter() {
    byte[] cut = lines("plain", "JosÃ").getBytes(WESTERN);

    checker.check(cut).exits(3).says("line 2", "not UTF-8");
    assertThat(checker.source("max-rejects: 1").rows(cut)).containsExactly("[$T,`plain`]");
  }

  @Test
  void headerThatIsNotUtf8RefusesTheFile() {
    byte[] bytes = ("event_time\tnäme\n" + lines("x")).getBytes(WESTERN);

    checker.source("extra-columns: ignore").check(bytes).exits(3).says("header", "source.encoding");
  }

  @Test
  void newFileOfATableOfTheFirstReleaseIsNotGuessedAt() {
    byte[] polish = lines("Łódź").getBytes(Charset.forName("windows-1250"));
    checker.begunByFirstRelease();

    checker.check(polish).exits(3).says("source.encoding");
    checker
        .check(lines("Łódź").getBytes(StandardCharsets.UTF_16LE))
        .exits(3)
        .says("source.encoding");
    assertThat(checker.source("encoding: windows-1250").rows(polish))
        .containsExactly("[$T,`Łódź`]");
  }

  @Test
  void initNamesTheKeyAndWritesItWhenTold() {
    TestPipeline pipeline = new TestPipeline(folder);
    TestFiles.delete(pipeline.path("restate.yaml"));
    String file = "landing/2017011200.tsv";
    TestFiles.write(
        pipeline.path(file),
        ("event_time\tcity\n" + lines("Łódź")).getBytes(Charset.forName("windows-1250")));

    pipeline.run("init", file).exits(3).says("line 2", "source.encoding", "--encoding");
    pipeline.ok("init", "--encoding", "cp1250", file);

    assertThat(pipeline.run("check", "--rows", file).exits(0).out()).contains("Łódź");
  }

  private static String lines(String... names) {
    return Stream.of(names).map(name -> CheckRunner.TIME + "\t" + name + "\n").collect(joining());
  }
}
