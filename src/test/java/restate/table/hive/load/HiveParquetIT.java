package restate.table.hive.load;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.format.parquet.ParquetFooters;
import restate.testing.TestFiles;
import restate.testing.TestLocations;
import restate.testing.TestPipeline;

/** The Parquet files that Hive writes for a table, and the kind of times that they have. */
class HiveParquetIT {
  private static final String COLUMNS = "columns: {event_time: timestamp, a: array<timestamp>}\n";
  private static final String PARQUET = COLUMNS + "stored-as: parquet\n";
  private static final String NANOS =
      """
      {"event_time": "2017-01-11T23:00:00.123456789Z", "a": ["1960-01-01T00:00:00.999999999Z"]}
      {"event_time": "2017-01-11T23:00:01.123456Z"}
      """;

  private final TestPipeline pipeline = TestPipeline.create();

  @Test
  void newTableHasMicrosecondsAndItsSettingsReachNoOtherTable() {
    pipeline.configure(PARQUET + "source: {max-rejects: 1}");
    Path file = pipeline.land("2017011200-1.jsonl", NANOS + "{\"event_time\": \"never\"}\n");

    assertThat(pipeline.run("load").exits(0).out()).contains("Truncated to microseconds: 2 times.");

    assertThat(files()).containsExactly("INT64 SNAPPY .parquet");
    assertThat(timesOf(pipeline.dataFiles().get(0)).getStatistics().hasNonNullValue()).isTrue();
    assertThat(TestFiles.files(pipeline.tableFolder("_rejects")))
        .isNotEmpty()
        .noneMatch(rejects -> rejects.toString().contains(".parquet"));
    assertThat(pipeline.run("check", "--rows", file.toString()).out())
        .contains("23:00:00.123456Z", "00:00:00.999999Z");
    pipeline.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void tableWithInt96FilesGoesOnWithThemAndWithItsOwnCodec() {
    createByHand("TBLPROPERTIES ('parquet.compression' = 'GZIP')");
    insertByHand();
    pipeline.configure(COLUMNS).ok("adopt");
    Path file = pipeline.land("2017011200-1.jsonl", NANOS);

    assertThat(pipeline.ok("load").json().get("truncated_times").asLong()).isZero();

    assertThat(files()).containsOnly("INT96 GZIP ", "INT96 GZIP .parquet");
    assertThat(pipeline.ok("check", "--rows", file.toString()).out()).contains(".123456789Z");
    pipeline.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void tableWithInt64FilesKeepsThemThroughACompaction() {
    createByHand("");
    pipeline.configure(COLUMNS + "hive: {settings: {hive.parquet.write.int64.timestamp: true}}");
    insertByHand();
    insertByHand();
    pipeline.configure(COLUMNS).ok("adopt");

    pipeline.ok("compact", "--all");

    assertThat(files()).containsExactly("INT64 SNAPPY .parquet");
    pipeline.ok("verify", "--deep");
  }

  @ParameterizedTest
  @ValueSource(strings = {"route: staged", "route: direct"})
  @Tag("slow")
  void copyOfATableWithNanosecondsAgreesWithIt(String route) {
    TestPipeline old = pipeline.neighbour().configure(COLUMNS);
    old.land("2017011200-1.jsonl", NANOS);
    old.ok("load");
    pipeline.configure(PARQUET + route);

    JsonNode report = pipeline.ok("adopt", "--from-table", old.table()).json();

    assertThat(report.get("truncated_times").asLong()).isEqualTo(2);
    assertThat(files()).containsExactly("INT64 SNAPPY .parquet");
    assertThat(pipeline.ok("adopt", "--from-table", old.table()).json().get("periods")).isEmpty();
    pipeline.ok("verify", "--deep");
  }

  @Test
  @Tag("slow")
  void mirrorOfATableWithNanosecondsHasItsOwnDuplicates() {
    TestPipeline primary = pipeline.neighbour().configure(COLUMNS + "unique: {key: event_time}");
    primary.land("2017011200-1.jsonl", NANOS + NANOS.replace("789Z", "788Z"));
    assertThat(primary.ok("load").each("periods", "rows")).containsExactly("3");
    pipeline.configure("mirror: {of: '" + primary.path("state") + "'}\nstored-as: parquet");

    assertThat(pipeline.ok("load").each("periods", "rows")).containsExactly("2");

    pipeline.ok("verify", "--deep");
  }

  private void createByHand(String properties) {
    pipeline.query(
        "CREATE TABLE $T (event_time timestamp, a array<timestamp>) PARTITIONED BY (event_year"
            + " string, event_month string, event_day string, event_hour string, process_time"
            + " string) STORED AS PARQUET "
            + properties);
  }

  private void insertByHand() {
    pipeline.query(
        "INSERT INTO $T PARTITION (event_year='2017', event_month='01', event_day='11',"
            + " event_hour='20', process_time='2017011121') (event_time) VALUES ('2017-01-11 20:00:00')");
  }

  /** Describes each data file by the type of its times, its codec and the end of its name. */
  private Stream<String> files() {
    return pipeline.dataFiles().stream()
        .map(
            file -> {
              ColumnChunkMetaData times = timesOf(file);
              String ending = file.toString().endsWith(".parquet") ? ".parquet" : "";
              return times.getPrimitiveType().getPrimitiveTypeName()
                  + " "
                  + times.getCodec()
                  + " "
                  + ending;
            });
  }

  private static ColumnChunkMetaData timesOf(Path file) {
    return ParquetFooters.read(TestLocations.of(file).statExisting())
        .getBlocks()
        .get(0)
        .getColumns()
        .get(0);
  }
}
