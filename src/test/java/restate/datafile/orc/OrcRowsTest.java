package restate.datafile.orc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Bytes;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.CompressionKind;
import org.apache.orc.OrcFile;
import org.apache.orc.OrcProto;
import org.apache.orc.TypeDescription;
import org.apache.orc.Writer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import restate.datafile.DataFileWriter;
import restate.datafile.FileSchema;
import restate.datafile.Footer;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PackedRows;
import restate.model.PeriodId;
import restate.model.Row;
import restate.model.RowBatch;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.testing.TestLocations;

class OrcRowsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "decimal(18,18); 0.100000000000000000",
        "decimal(18,18); -0.999999999999999999",
        "decimal(18,17); 1.00000000000000000",
        "decimal(18,0); -100000000000000000",
        "decimal(9,2); 0.00",
        "decimal(38,10); 12345678901234567890.5000000000"
      })
  void decimalsKeepTheirValues(String type, BigDecimal value) throws IOException {
    assertThat(read(type, write(type, value))).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0001-01-01", "1582-10-04", "1582-10-15", "1969-12-31", "9999-12-31"})
  void daysAndTimesInTheJulianCalendarKeepTheirValues(LocalDate day) throws IOException {
    Instant time = day.atTime(1, 2, 3, 456_789_012).toInstant(ZoneOffset.UTC);

    assertThat(read("date", write("date", day))).isEqualTo(day);
    assertThat(read("timestamp", write("timestamp", time))).isEqualTo(time);
  }

  @Test
  void charsLoseTheirPadding() throws IOException {
    assertThat(read("char(5)", write("char(5)", " a"))).isEqualTo(" a");
    assertThat(read("array<char(5)>", write("array<char(5)>", List.of("é", ""))))
        .isEqualTo(List.of("é", ""));
  }

  @ParameterizedTest
  @CsvSource({"0001-01-01, true", "1582-10-04, true", "1900-01-01, false", "2017-01-11, false"})
  void oldDatesAreAmbiguousOnlyInAFileThatNamesNoCalendar(LocalDate day, boolean ambiguous)
      throws IOException {
    Instant time = day.atStartOfDay().toInstant(ZoneOffset.UTC);
    for (Map.Entry<String, Object> value :
        Map.of("date", day, "array<timestamp>", List.of(time)).entrySet()) {
      Path file = write(value.getKey(), value.getValue());
      assertThat(format(value.getKey()).footer(entry(file)).isExact()).isTrue();
      removeCalendar(file);
      assertThat(format(value.getKey()).footer(entry(file)).isExact()).isEqualTo(!ambiguous);
    }
  }

  @Test
  void largeValuesComeAFewAtATimeAndCountAsMemory() {
    OrcFiles format = format("array<string>");
    Row row = new Row(0, Instant.EPOCH, new Object[] {List.of("x".repeat(1 << 20))});
    Path file = folder.resolve("large.orc");
    try (DataFileWriter writer = format.create(TestLocations.of(file), false)) {
      writer.write(RowBatch.of(Collections.nCopies(10, row)), new PeriodId("2017011200"));
      writer.finish();
    }

    List<Long> memory = new ArrayList<>();
    format.read(entry(file), rows -> memory.add(((PackedRows.Slice) rows).all().memory()));

    assertThat(memory).hasSizeGreaterThan(2).allMatch(bytes -> bytes > 1 << 20 && bytes < 5 << 20);
  }

  @Test
  void countsOfPeriodsAreDroppedUnlessTheyAddUpToTheRows() throws IOException {
    Path file = write("int", 1L);

    assertThat(format("int").footer(entry(file)).periods()).isEmpty();
  }

  /** Writes one value in the hybrid Julian and Gregorian calendar, which is ORC's default. */
  private Path write(String type, Object value) throws IOException {
    Path file = folder.resolve(UUID.randomUUID() + ".orc");
    Location place = TestLocations.of(file);
    TypeDescription schema = TypeDescription.fromString("struct<_col0:" + type + ">");
    OrcFile.WriterOptions options =
        OrcFile.writerOptions(new Configuration(false))
            .fileSystem(place.fileSystem())
            .setSchema(schema)
            .compress(CompressionKind.NONE)
            .useUTCTimestamp(true)
            .setProlepticGregorian(false);
    try (Writer writer = OrcFile.createWriter(place.path(), options)) {
      VectorizedRowBatch batch = schema.createRowBatch();
      Vectors.useUtc(batch.cols[0]);
      Vectors.set(batch.cols[0], batch.size++, value);
      writer.addRowBatch(batch);
      // This is what joining the file with one of restate's would leave.
      writer.addUserMetadata(Footer.PERIODS, UTF_8.encode("2017011200=5"));
    }
    return file;
  }

  /** A file ends in its footer, its postscript, and one byte with the postscript's length. */
  private static void removeCalendar(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    int end = bytes.length - 1 - bytes[bytes.length - 1];
    OrcProto.PostScript postscript =
        OrcProto.PostScript.parseFrom(Arrays.copyOfRange(bytes, end, bytes.length - 1));
    int start = end - (int) postscript.getFooterLength();
    byte[] footer =
        OrcProto.Footer.parseFrom(Arrays.copyOfRange(bytes, start, end)).toBuilder()
            .clearCalendar()
            .build()
            .toByteArray();
    byte[] last = postscript.toBuilder().setFooterLength(footer.length).build().toByteArray();
    Files.write(
        file,
        Bytes.concat(Arrays.copyOf(bytes, start), footer, last, new byte[] {(byte) last.length}));
  }

  private static OrcFiles format(String type) {
    List<Column> columns = List.of(new Column("a", ColumnType.parse(type)));
    return new OrcFiles(new FileSchema(columns, FileSchema.NO_PERIOD), Map.of());
  }

  private static Object read(String type, Path file) {
    List<Row> rows = new ArrayList<>();
    assertThat(format(type).footer(entry(file)).isExact()).isTrue();
    format(type).read(entry(file), batch -> batch.forEach(rows::add));
    return Iterables.getOnlyElement(rows).values()[0];
  }

  private static FileEntry entry(Path file) {
    return TestLocations.of(file).statExisting();
  }
}
