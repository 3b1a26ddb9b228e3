package restate.datafile.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import restate.datafile.DataFile;
import restate.datafile.FileSchema;
import restate.datafile.Footer;
import restate.error.Failure;
import restate.format.parquet.ParquetFooters;
import restate.model.Column;
import restate.model.ColumnType;
import restate.model.PackedRows;
import restate.model.PeriodId;
import restate.model.Row;
import restate.model.RowBatch;
import restate.storage.FileEntry;
import restate.storage.Location;
import restate.testing.TestFiles;
import restate.testing.TestLocations;

class ParquetFilesTest {
  private static final PeriodId FIRST = new PeriodId("2017011200");
  private static final PeriodId SECOND = new PeriodId("2017011201");
  private static final Instant HOUR = Instant.parse("2017-01-11T23:00:00Z");
  private static final List<String> CODECS =
      List.of("SNAPPY", "zstd", "GZIP", "UNCOMPRESSED", "LZ4_RAW", "SNAPPY", "SNAPPY");

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("cases", 12));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyTypeRoundTripsAsObjectsAndAsCells(int seed) throws IOException {
    Random random = new Random(seed);
    String codec = CODECS.get(seed % CODECS.size());
    Map<String, String> properties =
        Map.of(
            "parquet.compression",
            codec,
            "parquet.page.size",
            "" + (1 + random.nextInt(3_000)),
            "parquet.block.size",
            "" + (1 + random.nextInt(600_000)));
    FileSchema schema = new FileSchema(RandomRows.COLUMNS, FileSchema.NO_PERIOD);
    ParquetFiles files = new ParquetFiles(schema, properties, seed / 3 % 2 == 1);
    List<Row> rows = new RandomRows(seed).rows(1 + random.nextInt(1_000));

    FileEntry boxed =
        write(
            files,
            "boxed",
            Lists.partition(rows, 1 + random.nextInt(200)).stream().map(RowBatch::of).toList());
    List<RowBatch> read = read(files, boxed);
    FileEntry packed = write(files, "packed", read);

    List<Object> expected = values(List.of(RowBatch.of(rows)));
    assertThat(LibraryReader.rows(folder.resolve("boxed"), schema.columns())).isEqualTo(expected);
    assertThat(LibraryReader.rows(folder.resolve("packed"), schema.columns())).isEqualTo(expected);
    assertThat(values(read)).isEqualTo(expected);
    assertThat(read)
        .allMatch(
            batch ->
                batch.eventTime(0).equals(Instant.EPOCH)
                    && (seed % 3 == 0 || batch instanceof PackedRows.Slice));
    assertThat(files.footer(packed))
        .isEqualTo(new Footer(rows.size(), Map.of(), Optional.empty(), true));
    assertThat(ParquetFooters.read(packed).getBlocks().get(0).getColumns())
        .allMatch(chunk -> chunk.getCodec() == CompressionCodecName.fromConf(codec));
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("boxed", "packed");
  }

  @Test
  void aColumnOutgrowsItsDictionaryAndIdsAreStoredWithoutCompression() throws IOException {
    FileSchema schema = schema("struct<text:string>", FileSchema.NO_PERIOD);
    ParquetFiles files = new ParquetFiles(schema, Map.of(), false);
    Random random = new Random(1);
    List<RowBatch> rows =
        List.of(
            RowBatch.of(
                IntStream.range(0, 30_000)
                    .mapToObj(
                        at ->
                            row(
                                at < 15_000
                                    ? "few" + at % 700
                                    : new UUID(random.nextLong(), random.nextLong()).toString()))
                    .toList()));

    FileEntry file = write(files, "ids", rows);

    ColumnChunkMetaData chunk = ParquetFooters.read(file).getBlocks().get(0).getColumns().get(0);
    assertThat(chunk.getEncodingStats().hasDictionaryEncodedPages()).isTrue();
    assertThat(chunk.getEncodingStats().hasNonDictionaryEncodedPages()).isTrue();
    assertThat(LibraryReader.rows(folder.resolve("ids"), schema.columns())).isEqualTo(values(rows));
  }

  @Test
  void arraysAndMapsHaveNoDictionary() {
    FileSchema schema =
        schema("struct<a:array<int>,m:map<string,int>,s:struct<n:int>>", FileSchema.NO_PERIOD);
    Row row = row(List.of(7L), Map.of("k", 7L), Map.of("n", 7L));

    FileEntry file =
        write(
            new ParquetFiles(schema, Map.of(), false),
            "same",
            List.of(RowBatch.of(Collections.nCopies(100, row))));

    assertThat(ParquetFooters.read(file).getBlocks().get(0).getColumns())
        .extracting(ColumnChunkMetaData::hasDictionaryPage)
        .containsExactly(false, false, false, true);
  }

  @Test
  void thePeriodIsWrittenInItsPlaceAndReadLast() throws IOException {
    FileSchema schema = schema("struct<a:bigint,b:string>", 1);
    ParquetFiles files = new ParquetFiles(schema, Map.of(), false);
    ParquetDataWriter writer = files.create(place("periods"), true);
    writer.write(
        RowBatch.of(List.of(row(1L, "x", "key"), row(2L, null, "key"), row(3L, "y", "key"))),
        SECOND);
    writer.write(RowBatch.of(List.of(row(4L, "z", "key"))), FIRST);

    DataFile written = writer.finish();

    FileEntry file = place("periods").statExisting();
    assertThat(written).isEqualTo(new DataFile(file.location(), 4, file.size()));
    assertThat(files.footer(file))
        .isEqualTo(
            new Footer(
                4,
                Map.of("2017011200", 1L, "2017011201", 3L),
                Optional.of(Range.closed("2017011200", "2017011201")),
                true));
    assertThat(values(read(files, file)))
        .containsExactly(
            List.of(1L, "x", "2017011201"),
            Arrays.asList(2L, null, "2017011201"),
            List.of(3L, "y", "2017011201"),
            List.of(4L, "z", "2017011200"));
    assertThat(LibraryReader.rows(folder.resolve("periods"), schema.inFileOrder()))
        .endsWith(List.of(4L, "2017011200", "z"));
    assertThatThrownBy(() -> files.create(file.location(), true))
        .hasMessageContaining("Cannot write");
  }

  @Test
  void fieldsAreNumberedAsInANewIcebergTable() {
    List<Column> columns =
        ColumnType.parse("struct<a:map<int,struct<x:int>>,b:array<int>,c:int>").parts();

    String schema = ParquetSchemas.of(columns, ParquetSchemas.TimeType.LOCAL).toString();

    assertThat(
            Pattern.compile("(\\w+)( \\(\\w+\\))? = (\\d+)")
                .matcher(schema)
                .results()
                .map(field -> field.group(1) + field.group(3)))
        .containsExactly("a1", "key4", "value5", "x6", "b2", "element7", "c3");
  }

  @Test
  void theCallersOwnTypesAndIdsAreWritten() {
    FileSchema schema = schema("struct<price:decimal(9,2),at:timestamp>", FileSchema.NO_PERIOD);
    MessageType stored =
        MessageTypeParser.parseMessageType(
            "message m {required int32 price (DECIMAL(9,2)) = 7; optional int64 at (TIMESTAMP(MICROS,true)) = 9;}");
    ParquetFiles files = new ParquetFiles(schema, Map.of(), stored);
    List<RowBatch> rows = List.of(RowBatch.of(List.of(row(new BigDecimal("-1.25"), HOUR))));

    FileEntry file = write(files, "packed", read(files, write(files, "boxed", rows)));

    assertThat(ParquetFooters.read(file).getFileMetaData().getSchema()).isEqualTo(stored);
    assertThat(values(read(files, file))).isEqualTo(values(rows));
    assertThat(files.footer(file).isExact())
        .as("Hive shifts such a time to its own zone")
        .isFalse();
  }

  @Test
  void columnsAreReadByNameAndWidened() {
    ParquetFiles before =
        new ParquetFiles(
            schema(
                "struct<gone:int,a:int,b:float,c:decimal(4,1),d:int,s:struct<x:int>>",
                FileSchema.NO_PERIOD),
            Map.of(),
            false);
    FileEntry file =
        write(
            before,
            "old",
            List.of(
                RowBatch.of(
                    List.of(row(0L, 1L, 0.1f, new BigDecimal("-2.5"), 3L, Map.of("x", 4L))))));
    ParquetFiles after =
        new ParquetFiles(
            schema(
                "struct<added:date,s:struct<x:bigint,y:int>,d:double,c:decimal(9,3),b:double,a:bigint>",
                6),
            Map.of(),
            false);
    ParquetFiles unfit = new ParquetFiles(schema("struct<a:date>", 1), Map.of(), false);

    assertThat(values(read(after, file)))
        .containsExactly(
            Arrays.asList(
                null,
                List.of(List.of("x", "y"), Arrays.asList(4L, null)),
                3.0,
                new BigDecimal("-2.500"),
                (double) 0.1f,
                1L,
                null));
    assertThat(after.footer(file)).isEqualTo(new Footer(1, Map.of(), Optional.empty(), true));
    assertThat(
            values(
                read(
                    new ParquetFiles(
                        schema("struct<other:int>", FileSchema.NO_PERIOD), Map.of(), false),
                    file)))
        .containsExactly(Collections.singletonList(null));
    assertThat(unfit.footer(file).isExact()).isFalse();
    assertThatThrownBy(() -> read(unfit, file))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("do not fit the column a date");
  }

  @Test
  void aFileThatIsCutOrDamagedFailsWithItsName() {
    ParquetFiles files = new ParquetFiles(schema("struct<a:string>", 1), Map.of(), false);
    byte[] whole =
        write(files, "whole", List.of(RowBatch.of(List.of(row("some text"))))).location().read();
    TestFiles.write(folder.resolve("cut"), Arrays.copyOf(whole, whole.length - 1));
    whole[new String(whole, ISO_8859_1).indexOf("some text")]++;
    TestFiles.write(folder.resolve("damaged"), whole);

    assertThatThrownBy(() -> files.footer(place("cut").statExisting()))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("Cannot read " + place("cut"));
    assertThatThrownBy(() -> read(files, place("damaged").statExisting()))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("Cannot read " + place("damaged"));
  }

  @Test
  void idleWritersGiveUpTheirMemoryToABusyOne() {
    FileSchema schema = schema("struct<text:string>", FileSchema.NO_PERIOD);
    int budget = 100_000;
    ParquetFiles files =
        new ParquetFiles(
            schema,
            Map.of(),
            ParquetSchemas.of(schema.columns(), ParquetSchemas.TimeType.LOCAL),
            budget);
    RowBatch rows = RowBatch.of(List.of(row("x".repeat(budget / 3))));
    List<ParquetDataWriter> writers =
        IntStream.range(0, 12).mapToObj(at -> files.create(place("f" + at), false)).toList();

    for (int round = 0; round < 2; round++) {
      writers.parallelStream().forEach(writer -> writer.write(rows, FIRST));
    }

    assertThat(writers).extracting(writer -> writer.finish().rows()).containsOnly(2L);
    assertThat(writers.stream().filter(writer -> writer.footer().getBlocks().size() == 1))
        .as("files that held both rows at once")
        .hasSizeLessThan(6);
    assertThat(values(read(files, place("f0").statExisting())))
        .isEqualTo(values(List.of(rows, rows)));
  }

  private static FileSchema schema(String struct, int periodColumn) {
    return new FileSchema(ColumnType.parse(struct).parts(), periodColumn);
  }

  private static Row row(@Nullable Object... values) {
    return new Row(0, HOUR, values);
  }

  private Location place(String name) {
    return TestLocations.of(folder.resolve(name));
  }

  private FileEntry write(ParquetFiles files, String name, List<RowBatch> batches) {
    try (ParquetDataWriter writer = files.create(place(name), false)) {
      batches.forEach(rows -> writer.write(rows, FIRST));
      return writer.finish().location().statExisting();
    }
  }

  private static List<RowBatch> read(ParquetFiles files, FileEntry file) {
    List<RowBatch> batches = new ArrayList<>();
    files.read(file, batches::add);
    return batches;
  }

  private static List<Object> values(List<RowBatch> batches) {
    return batches.stream()
        .flatMap(Streams::stream)
        .map(row -> requireNonNull(RandomRows.comparable(Arrays.asList(row.values()))))
        .toList();
  }
}
