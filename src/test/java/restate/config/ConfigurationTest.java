package restate.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.app.InstalledExtensions;
import restate.error.Secrets;
import restate.format.catalog.Formats;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;
import restate.testing.TestSettings;

class ConfigurationTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "stored_as: orc | line 4: unknown key stored_as. Did you mean stored-as?",
        "source: {setle: 1m} | unknown key source.setle. Did you mean source.settle?",
        "source: {period: 7m} | minutes that divide an hour",
        "source: {zone: Mars/Olympus} | source.zone cannot be \"Mars/Olympus\"",
        "source: {file-pattern: '(.*)'} | a group named period",
        "completeness: {marker: x} | Did you mean completeness.markers?",
        "metrics: {graphite: 'tcp://a:1'} | write host or host:port",
        "metrics: {prefix: 'a b'} | with dots between",
        "metrics: {prometheus: 'hdfs:///a.prom'} | on this machine",
        "layout: hudi | use partitioned or acid or files or iceberg",
        "kafka: {servers: h, topik: t} | Did you mean kafka.topic?",
        "rollups: {r: {export: {uri: x}}} | Did you mean rollups.r.export.url?",
        "retention: {table: forever} | 30s, 10m, 2h or 30d",
        "grain: week | use hour or day",
        "columns: {a: number} | the types are",
        "columns: {a: int, A: int} | is there twice",
        "columns: {process_time: string} | is a partition key",
        "hive: {url: 'jdbc:hive2://'} | with a host",
        "hive: {keytab: k} | go together",
        "table: again | table is set twice",
        "state: landing/state | lies in the landing folder",
        "state: gs://bucket/state | not known to create a file atomically",
        "columns: [ | not valid YAML"
      })
  void mistakeIsNamed(String yaml, String message) {
    new TestPipeline(folder).configure(yaml).run("status").exits(2).says(message);
  }

  @Test
  void kafkaTakesNoEnvelopes() {
    new TestPipeline(folder)
        .configure("kafka: {servers: h, topic: t}\nsource: {records: batch}")
        .run("status")
        .exits(2)
        .says("Take out source.records");
  }

  @Test
  void periodsAreOverwrittenButTheSampleDropsThem() {
    new TestPipeline(folder).configure("");

    assertThat(TestSettings.read(folder).table().replace()).isEqualTo(ReplaceMode.OVERWRITE);
    assertThat(TestSettings.read(Path.of("").toAbsolutePath()).table().replace())
        .isEqualTo(ReplaceMode.DROP);
  }

  @Test
  void relativePathsStartAtTheFileAndFlagsAtTheWorkingFolder() {
    TestFiles.write(
        folder.resolve("conf/a.yaml"), "table: T\nlanding: in\nhive: {url: 'jdbc:hive2://a:1/'}");
    Optional<String> none = Optional.empty();
    Configuration configuration =
        new Configuration(
            new CommandLineOverrides(
                none, none, none, none, Optional.of("s"), none, none, none, none),
            Map.of("RESTATE_CONFIG", "conf/a.yaml", "RESTATE_URL", "jdbc:hive2://b:2/"),
            folder,
            InstalledExtensions.ALL.settings(),
            Formats.ALL);

    assertThat(configuration.table().name()).hasToString("default.t");
    assertThat(configuration.table().requireLanding().path()).isEqualTo(folder + "/conf/in");
    assertThat(configuration.table().state().path()).isEqualTo(folder + "/s");
    assertThat(configuration.hive().url().orElseThrow().server()).isEqualTo("b:2");
  }

  @Test
  void secretAmongTheSettingsIsMasked() {
    new TestPipeline(folder)
        .configure("hive: {settings: {fs.s3a.secret.key: wJalr-test-value}}")
        .ok("status");

    assertThat(Secrets.redact("SET fs.s3a.secret.key=wJalr-test-value"))
        .isEqualTo("SET fs.s3a.secret.key=***");
  }

  @Test
  void urlNeedsAStateFolder() {
    TestPipeline pipeline = new TestPipeline(folder);
    TestFiles.write(pipeline.path("restate.yaml"), "table: t");

    pipeline.run("status", "--url", "jdbc:hive2://a:1/").exits(2).says("--state");
  }

  @Test
  void deepNestingIsAConfigurationError() {
    for (String yaml :
        List.of(
            "[".repeat(20_000) + "]".repeat(20_000), "{a: ".repeat(20_000) + "}".repeat(20_000))) {
      new TestPipeline(folder)
          .configure("source: {ignore: " + yaml + "}")
          .run("status")
          .exits(2)
          .says("line 4", "limit of 32 levels");
    }
  }
}
