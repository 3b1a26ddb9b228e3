package restate.format.csv;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import restate.testing.TestFiles;
import restate.testing.TestPipeline;

/** A first line that is a row ends up as a row or as a reject. A header ends up as neither. */
class FirstLineTest {
  private static final String ROWS = "a2,2024-03-05 10:02:02,desk\na3,2024-03-05 10:03:03,chair\n";
  private static final String COLUMNS =
      "columns: {id: string, time: timestamp, item: string}\nevent-time: time\n";

  private TestPipeline pipeline;

  @BeforeEach
  void start(@TempDir Path folder) {
    pipeline = new TestPipeline(folder);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x,5 Mar 2024 09:58:01,lamp",
        "x,Tue Mar  5 09:58:01 2024,lamp",
        "x,5. März 2024 09:58,lamp",
        "x,N/A,lamp",
        "x,,lamp",
        "x,-,lamp",
        "x,Invalid Date,lamp",
        "x,not-a-time,lamp",
        "x,20x4-03-05,lamp",
        "a1,whenever,lamp",
        "x,whenever,desk",
        "ann@example.com,whenever,lamp",
        "7,whenever,lamp",
      })
  void rowWithAnOddTimeIsCounted(String first) {
    pipeline.land("2024030510-1.csv", first + "\n" + ROWS);

    assertThat(records("")).isEqualTo(3);
    assertThat(records("header: true")).isEqualTo(3);
    assertThat(recordsAfterInit()).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x,,time",
        "id,2024-03-05 09:58:01,item",
      })
  void rowWhoseValuesAreNamesOfColumnsIsCounted(String first) {
    pipeline.land("2024030510-1.csv", first + "\n" + ROWS);

    assertThat(records("extra-columns: ignore")).isEqualTo(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Nr,Zeit,Artikel",
        "a,b,c",
        "col1,col2,col3",
        "user,ts,desk",
        "a1,createdAt,kind",
      })
  void headerInOtherWordsIsStillAHeader(String first) {
    pipeline.land("2024030510-1.csv", first + "\n" + ROWS);

    assertThat(records("header: true")).isEqualTo(2);
    assertThat(recordsAfterInit()).isEqualTo(2);
  }

  @Test
  void rowsAboveADeclaredHeaderAreNoTitle() {
    pipeline.land("2024030510-1.csv", ROWS + "id,time,item\n" + ROWS);
    pipeline.configure(COLUMNS + "source: {header: true}");

    pipeline.run("check", "landing").exits(3).says("line 3 is a header");
  }

  @Test
  void lineOfWordsThatTheOtherFilesLackIsARow() {
    pipeline.land("2024030510-1.csv", "x,whenever,lamp\n" + ROWS);
    pipeline.land("2024030511-1.csv", ROWS);

    assertThat(recordsAfterInit()).isEqualTo(3);
  }

  private long records(String keys) {
    pipeline.configure(COLUMNS + "source: {" + keys + "}");
    return records();
  }

  private long recordsAfterInit() {
    TestFiles.delete(pipeline.path("restate.yaml"));
    pipeline.ok("init", "landing");
    return records();
  }

  private long records() {
    JsonNode file = pipeline.json("check", "landing").json().at("/files/0");
    return file.get("rows").asLong() + file.get("rejected").asLong();
  }
}
