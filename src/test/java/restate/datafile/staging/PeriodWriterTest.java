package restate.datafile.staging;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.EventHour;
import restate.model.Grain;
import restate.model.PeriodId;
import restate.model.RowShape;
import restate.model.StorageLimits;
import restate.storage.Location;
import restate.testing.TestFiles;
import restate.testing.TestLocations;

/** Stages periods in a JVM of their own, whose heap is too small for a writer for each hour. */
class PeriodWriterTest {
  private static final PeriodId PERIOD = new PeriodId("2017011200");
  private static final int HOURS_PER_INSERT = 10;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"true, 500, 24, 256m", "false, 500, 48, 256m", "true, 1000, 5, 192m"})
  void wideTableFitsInASmallHeap(boolean forTable, int columns, int hours, String heap)
      throws IOException, InterruptedException {
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Xmx" + heap,
                "-cp",
                System.getProperty("java.class.path"),
                PeriodWriterTest.class.getName(),
                folder.resolve("staged").toString(),
                "" + forTable,
                "" + columns,
                "" + hours)
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();

    assertThat(process.waitFor()).as(() -> TestFiles.read(log)).isZero();
  }

  @Test
  void narrowTableKeepsAFileForEachOfItsFirstHours() throws IOException {
    assertThat(stageAndCheck(folder, false, 5, 48))
        .extracting(StagedFile::eventHours)
        .hasSize(34)
        .endsWith(1, 10, 6);
  }

  public static void main(String[] args) throws IOException {
    stageAndCheck(
        Path.of(args[0]),
        Boolean.parseBoolean(args[1]),
        Integer.parseInt(args[2]),
        Integer.parseInt(args[3]));
  }

  /**
   * Stages and plans a period, and requires that the folder has exactly the files and rows
   * reported.
   */
  @CanIgnoreReturnValue
  private static List<StagedFile> stageAndCheck(
      Path folder, boolean forTable, int columns, int hours) throws IOException {
    RowShape shape =
        new RowShape(
            IntStream.range(0, columns)
                .mapToObj(at -> new Column("c" + at, ColumnType.STRING))
                .toList(),
            "c0",
            Grain.HOUR,
            StorageLimits.of(null));
    Optional<StagingFiles.ForTable> form =
        Optional.of(new StagingFiles.ForTable("f", Map.of())).filter(any -> forTable);
    StagingFiles staging = new StagingFiles(shape, HOURS_PER_INSERT, form);
    StagingFiles plan = new StagingFiles(shape, HOURS_PER_INSERT, form);
    staging.writeTo(TestLocations.of(folder));
    for (StagingFiles target : List.of(staging, plan)) {
      try (PeriodWriter writer = target.begin(PERIOD, Long.MAX_VALUE)) {
        for (int row = 0; row < 3 * hours; row++) {
          EventHour hour = Grain.HOUR.hourAt(row % hours);
          writer.open(hour).write(Collections.nCopies(columns, hour.digits()).toArray());
        }
        writer.finish();
      }
    }

    assertThat(staging.rows()).isEqualTo(3L * hours);
    assertThat(plan.inserts()).isEqualTo(staging.inserts());
    assertThat(TestFiles.files(folder))
        .filteredOn(file -> !file.toString().endsWith(".crc"))
        .hasSameSizeAs(staging.files());
    for (StagedFile file : staging.files()) {
      assertThat(file.number()).isLessThan(staging.nextNumber());
      assertThat(file.eventHours()).isLessThanOrEqualTo(forTable ? 1 : HOURS_PER_INSERT);
      Location place =
          forTable
              ? staging.tableFile(PERIOD, file.rows().keySet().iterator().next())
              : staging.stagedFile(file.number());
      assertThat(place.statExisting().size()).isEqualTo(file.size());
      assertThat(rowsByHour(staging, place, file.number())).isEqualTo(file.rows());
    }
    return staging.files();
  }

  private static Map<EventHour, Long> rowsByHour(StagingFiles staging, Location file, int number)
      throws IOException {
    Map<EventHour, Long> found = new HashMap<>();
    try (Reader reader = staging.orc().open(file);
        RecordReader rows = reader.rows()) {
      VectorizedRowBatch batch = reader.getSchema().createRowBatch(1);
      while (rows.nextBatch(batch)) {
        found.merge(new EventHour(((BytesColumnVector) batch.cols[1]).toString(0)), 1L, Long::sum);
        if (!staging.isForTable()) {
          assertThat(((LongColumnVector) batch.cols[batch.numCols - 1]).vector[0])
              .isEqualTo(number);
        }
      }
    }
    return found;
  }
}
