package restate.extension.delta;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.testing.CommandResult;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

class ConvertTest {
  @TempDir Path folder;

  @Test
  void logCoversEveryFileAndAllTheirColumns() {
    write("day=2017-01-12/kind=a%2Fb/1.parquet", "optional int64 id;", 3);
    write(
        "day=2017-01-13/kind=__HIVE_DEFAULT_PARTITION__/2.parquet",
        "optional int64 id; optional binary Name (UTF8);",
        2);
    TestFiles.write(folder.resolve("lake/_SUCCESS"), "");
    TestPipeline pipeline = new TestPipeline(folder);

    pipeline.ok("delta", "convert", "lake", "--dry-run");
    assertThat(folder.resolve("lake/_delta_log")).doesNotExist();
    CommandResult outcome = pipeline.ok("delta", "convert", "lake", "--key", "day=date");

    assertThat(outcome.texts("columns")).containsExactly("id", "Name", "day", "kind");
    assertThat(
            new DeltaLog(TestLocations.of(folder.resolve("lake")))
                .files().stream()
                    .map(file -> file.path() + " " + file.keys().get("kind") + " " + file.rows()))
        .containsExactlyInAnyOrder(
            "day=2017-01-12/kind=a%2Fb/1.parquet a/b 3",
            "day=2017-01-13/kind=__HIVE_DEFAULT_PARTITION__/2.parquet null 2");
    assertThat(TestFiles.read(folder.resolve("lake/_delta_log/00000000000000000000.json")))
        .contains("\\\"maxValues\\\":{\\\"id\\\":2}");
    assertThat(new DeltaLog(TestLocations.of(folder.resolve("lake"))).properties())
        .as("since one file has no bounds for Name")
        .containsEntry("delta.dataSkippingStatsColumns", "id");
    assertThat(pipeline.run("delta", "convert", "lake").exits(0).out())
        .contains("was already a Delta table of 5 rows");
  }

  @Test
  void filesThatAStreamingSinkHasNotCommittedStayOut() {
    write("n=1/part-a.parquet", "optional int64 id;", 3);
    write("n=1/part-failed.parquet", "optional int64 id;", 3);
    TestFiles.write(folder.resolve("lake/n=2/part-open.parquet"), "PAR1");
    TestFiles.write(
        folder.resolve("lake/_spark_metadata/0"),
        "v1\n{\"path\":\"hdfs://old/place/n=1/part-a.parquet\",\"action\":\"add\"}");

    assertThat(new TestPipeline(folder).ok("delta", "convert", "lake").json().get("rows").asInt())
        .isEqualTo(3);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "n=2/b.parquet | optional binary id (UTF8); | in another file",
        "m=2/b.parquet | optional int64 id; | its partition keys are",
        "old/b.parquet | optional int64 id; | is not named key=value",
        "n=x/b.parquet | optional int64 id; | \"x\" is no int",
        "n=2/b.parquet | optional int64 at (TIMESTAMP(NANOS,true)); | Delta has no type",
        "n=2/b.txt | | not a Parquet file"
      })
  void fileThatDoesNotFitIsNamedAndNoLogIsWritten(String path, String fields, String message) {
    write("n=1/a.parquet", "optional int64 id;", 1);
    if (fields == null) {
      TestFiles.write(folder.resolve("lake/" + path), "some text, long enough for a footer");
    } else {
      write(path, fields, 0);
    }

    new TestPipeline(folder)
        .run("delta", "convert", "lake", "--key", "n=int")
        .exits(3)
        .says(message);

    assertThat(folder.resolve("lake/_delta_log")).doesNotExist();
  }

  private void write(String path, String fields, int rows) {
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
    Path file = folder.resolve("lake/" + path);
    TestFiles.unchecked(
        () -> {
          Files.createDirectories(file.getParent());
          try (ParquetWriter<Group> writer =
              ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema).build()) {
            for (long id = 0; id < rows; id++) {
              writer.write(new SimpleGroup(schema).append("id", id));
            }
          }
          return file;
        });
  }
}
